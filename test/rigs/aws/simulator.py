"""IAM's SimulatePrincipalPolicy, which moto lacks, after the API reference: one result an action, the most restrictive.

The caller's policies are the settings `allow`, and:
    statements  [{"effect": "Allow" or "Deny", "action": glob, "resource": glob, "condition": {key: value}}]
    scp         the actions that the organisation is reported to deny
Only the simulation reads the last two.
"""

from fnmatch import fnmatchcase
from xml.sax.saxutils import escape

from aws_rules import settings

settings.update(statements=[], scp=[])
ORDER = ["allowed", "implicitDeny", "explicitDeny"]


def members(asked: dict[str, str], name: str, field: str = "") -> list[str]:
    found: list[str] = []
    while (key := f"{name}.member.{len(found) + 1}{field}") in asked:
        found.append(asked[key])
    return found


def decide(action: str, arn: str, context: dict[str, str]) -> tuple[str, list[str]]:
    """The decision, and the context keys that it lacked."""
    about = [s for s in settings["statements"] if fnmatchcase(action, s["action"]) and fnmatchcase(arn, s.get("resource", "*"))]
    missing = [key for s in about for key in s.get("condition", {}) if key not in context]
    effects = {s["effect"] for s in about if all(context.get(k) == v for k, v in s.get("condition", {}).items())}
    allowed = "Allow" in effects or settings["allow"] is None or action in settings["allow"]
    return "explicitDeny" if "Deny" in effects else ORDER[not allowed or action in settings["scp"]], missing


def listed(name: str, items: list[str]) -> str:
    return f"<{name}>{''.join(f'<member>{item}</member>' for item in items)}</{name}>"


def simulate(asked: dict[str, str]) -> str:
    keys, values = (members(asked, "ContextEntries", field) for field in (".ContextKeyName", ".ContextKeyValues.member.1"))
    arns, results = members(asked, "ResourceArns"), []
    for action in members(asked, "ActionNames"):
        each = {arn: decide(action, arn, dict(zip(keys, values))) for arn in arns or ["*"]}
        details = [f"<EvalResourceName>{escape(arn)}</EvalResourceName><EvalResourceDecision>{decision}</EvalResourceDecision>"
                   + listed("MissingContextValues", missing) for arn, (decision, missing) in each.items() if arns]
        results.append(
            f"<EvalActionName>{action}</EvalActionName><EvalDecision>{max((d for d, _ in each.values()), key=ORDER.index)}</EvalDecision>"
            f"<OrganizationsDecisionDetail><AllowedByOrganizations>{str(action not in settings['scp']).lower()}</AllowedByOrganizations></OrganizationsDecisionDetail>"
            + listed("MissingContextValues", [] if arns else each["*"][1]) + listed("ResourceSpecificResults", details))
    body = f"<IsTruncated>false</IsTruncated>{listed('EvaluationResults', results)}"
    return f"<SimulatePrincipalPolicyResponse><SimulatePrincipalPolicyResult>{body}</SimulatePrincipalPolicyResult></SimulatePrincipalPolicyResponse>"
