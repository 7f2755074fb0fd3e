"""Gives the application a MinIO user of its own, which may read and write objects and nothing else."""

import contextlib
import io
import json
import zipfile
from importlib.resources import files

import obstore

from daytwo.platform.errors import until
from daytwo.platform.profile import Profile
from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.specs import minio
from daytwo.platform.stores.s3 import open_bucket


def _export(user: str, secret: str) -> bytes:
    """As `mc admin cluster iam export` writes it."""
    parts = {
        "policies": {user: json.loads((files(__package__) / "bucket_policy.json").read_text())},
        "users": {user: {"secretKey": secret, "status": "enabled"}},
        "user_mappings": {user: {"version": 1, "policy": user}},
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(f"iam-assets/{name}.json", json.dumps(content))
    return packed.getvalue()


async def admit(site: Layout, profile: Profile) -> None:
    """Returns once the user works. After each start, MinIO is healthy before it knows its users."""
    endpoint, secret = site.url(minio.PORT), site.passwords["s3"]
    as_user = open_bucket(endpoint, profile.bucket, profile.name, secret)
    # The admin API takes requests that are signed like those for a bucket of this name.
    as_root = open_bucket(endpoint, "minio", *minio.root(site))
    refusals = []

    async def works() -> bool:
        try:
            await obstore.list_with_delimiter_async(as_user, "none")
        except obstore.exceptions.BaseError as error:
            refusals.append(error)
            # Even its success is an error to an S3 client, since the reply has no ETag.
            with contextlib.suppress(obstore.exceptions.BaseError):
                await obstore.put_async(as_root, "admin/v3/import-iam", _export(profile.name, secret))
            return False
        return True

    await until(works, lambda: f"MinIO to know the application's user: {refusals[-1]}")
