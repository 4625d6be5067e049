"""A function that runs only once its call is approved in Slack."""

from plangate.integrations.functions import NotApproved, requires_approval


@requires_approval(timeout_seconds=3600)
def deploy(service: str, replicas: int = 2) -> None:
    print(f"Deployed {service}")


if __name__ == "__main__":
    try:
        deploy("shop")
    except NotApproved as refusal:
        print(refusal)
