"""The promises, as plainly as they can be put: who may end a question, and how it then reads."""

from dataclasses import dataclass, field

APPROVERS = ("U0ANA", "U0BO")
OPERATOR = "root"
APPROVE_WORDS = ("approve", "lgtm", "yes")


@dataclass
class Task:
    thread_id: str
    quorum: int
    abandoned: bool = False
    questions: list["Question"] = field(default_factory=list)

    @property
    def open(self):
        return [question for question in self.questions if question.status == "open"]


@dataclass(eq=False)
class Question:
    task: Task = field(repr=False)
    kind: str
    fallback: str
    deadline: int
    replaces: bool
    """Whether people may have a superseded or withdrawn one in mind."""
    status: str = "open"
    decision: str | None = None
    notes: str = ""
    answered_by: str | None = None
    answered_via: str | None = None
    approvals: list[str] = field(default_factory=list)

    @property
    def proceed(self):
        return self.decision == "approve" or (self.status, self.fallback) == ("expired", "warn")

    @property
    def keeps_key(self):
        return self.status != "withdrawn"


class Model:
    def __init__(self):
        self.now = 0
        self.tasks = []

    def new_task(self, quorum):
        self.tasks.append(Task(f"task-{len(self.tasks)}", quorum))
        return self.tasks[-1]

    def ask(self, task, kind, fallback, timeout):
        earlier = [q for q in task.questions if q.kind == kind]
        if kind == "plan" and earlier and earlier[-1].status == "open":
            earlier[-1].status = "superseded"
        replaces = bool(earlier) and earlier[-1].status in ("superseded", "withdrawn")
        task.questions.append(Question(task, kind, fallback, self.now + timeout, replaces))
        return task.questions[-1]

    def withdraw(self, question):
        if question.status == "open":
            question.status = "withdrawn"
        return question.status == "withdrawn"

    def decide(self, question, who, via, decision, notes=""):
        """Whether it counted."""
        if question.status != "open" or who not in (*APPROVERS, OPERATOR):
            return False
        if decision == "approve":
            question.approvals += [] if who in question.approvals else [who]
            if who != OPERATOR and len(question.approvals) < question.task.quorum:
                return True
        question.task.abandoned = decision == "abandon"
        for ended in question.task.open if decision == "abandon" else [question]:
            ended.status, ended.decision, ended.notes = "answered", decision, notes
            ended.answered_by, ended.answered_via = who, via
        return True

    def type(self, task, who, text):
        if len(task.open) != 1 or text.startswith("aside:"):
            return
        [question], word = task.open, text.lower()
        if word.rstrip("!?") not in APPROVE_WORDS:
            self.decide(question, who, "slack:reply", "request_changes", text)
        elif word in APPROVE_WORDS and not question.replaces:
            self.decide(question, who, "slack:reply", "approve")

    def apply_batch(self, rows):
        """All of the rows, or none. Each is a question and a decision, without notes."""
        if any(q.status != "open" and (q.decision, q.notes) != (said, "") for q, said in rows):
            return False
        for question, decision in rows:
            self.decide(question, OPERATOR, "batch", decision)
        return True

    def let_pass(self, seconds):
        self.now += seconds
        for task in self.tasks:
            for question in task.open:
                if question.deadline <= self.now:
                    question.status = "expired"
