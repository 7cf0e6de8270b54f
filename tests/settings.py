import atexit
import os
import shutil
import tempfile

os.environ["TERMLOOM_HOME"] = tempfile.mkdtemp(prefix="termloom-tests-")
atexit.register(shutil.rmtree, os.environ["TERMLOOM_HOME"], ignore_errors=True)
for name in ("TERMLOOM_URL", "TERMLOOM_ID_PREFIX", "TERMLOOM_DEMO", "TERMLOOM_OIDC_ISSUER"):
    os.environ.pop(name, None)
os.environ["NCBI_EUTILS_URL"] = "none://"  # No test may reach NCBI.

from termloom.settings import *  # noqa: E402, F403
from termloom.settings import DATABASES, TERMLOOM_HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads meet the locks that they would in real use.
    DATABASES["default"]["TEST"] = {"NAME": str(TERMLOOM_HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
