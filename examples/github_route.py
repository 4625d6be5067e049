"""Ask in a pull request, on the route in github_route.yml: python github_route.py NUMBER"""

import sys

from plangate import Client


def main(number):
    question = Client().ask(
        title="Migrate orders",
        plan="1. Add the column\n2. Backfill",
        route="reviews",
        context={"issue": number},
    )
    print(question.decision or question.status, question.notes)
    return 0 if question.proceed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
