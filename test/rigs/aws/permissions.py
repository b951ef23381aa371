"""The IAM action that a request needs, after AWS's service authorization reference."""

import re
from functools import cache

from botocore.session import get_session
from werkzeug.wrappers import Request

# By method and subresource. "" is the bucket itself.
S3_BUCKET = {
    "GET tagging": "GetBucketTagging", "PUT tagging": "PutBucketTagging", "DELETE tagging": "PutBucketTagging",
    "GET versions": "ListBucketVersions", "GET uploads": "ListBucketMultipartUploads", "GET location": "GetBucketLocation",
    "GET versioning": "GetBucketVersioning", "GET object-lock": "GetBucketObjectLockConfiguration",
    "GET policy": "GetBucketPolicy", "DELETE policy": "DeleteBucketPolicy", "PUT versioning": "PutBucketVersioning",
    "POST delete": "DeleteObject", "GET ": "ListBucket", "HEAD ": "ListBucket", "DELETE ": "DeleteBucket",
}
S3_OBJECT = {"DELETE uploadId": "AbortMultipartUpload", "DELETE versionId": "DeleteObjectVersion", "DELETE ": "DeleteObject"}
REST_MODELS = {"route53": "route53", "elasticfilesystem": "efs"}


@cache
def routes(service: str) -> list[tuple[str, str, str]]:
    model = get_session().get_service_model(REST_MODELS[service])
    calls = {name: model.operation_model(name).http for name in model.operation_names}
    return [(http["method"], re.sub(r"\{\w+\}", "[^/]+", http["requestUri"].rstrip("/")), name) for name, http in calls.items()]


def permission_of(request: Request, service: str, action: str) -> str:
    if service == "s3" and request.path == "/":
        return "s3:ListAllMyBuckets"
    if service == "s3":
        table = S3_OBJECT if request.path.strip("/").count("/") else S3_BUCKET
        asked = [f"{request.method} {name}" for name in (*request.args, "")]
        action = next((table[key] for key in asked if key in table), action)
    elif service in REST_MODELS:
        path = request.path.rstrip("/")
        action = next((name for method, uri, name in routes(service) if method == request.method and re.fullmatch(uri, path)), action)
    return f"{'tag' if service == 'tagging' else service}:{action}"
