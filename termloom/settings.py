"""Django settings. docs/settings.md lists the environment variables read here."""

import os
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.csp import CSP

from termloom.home import open_home, secret_key

TERMLOOM_HOME = open_home()
TERMLOOM_DEMO = os.environ.get("TERMLOOM_DEMO") == "1"
TERMLOOM_ID_PREFIX = os.environ.get("TERMLOOM_ID_PREFIX", "TL")
TERMLOOM_DASK_SCHEDULER = os.environ.get("TERMLOOM_DASK_SCHEDULER", "")
TERMLOOM_URL = os.environ.get("TERMLOOM_URL", "").rstrip("/")
TERMLOOM_NCBI = {
    "url": os.environ.get("NCBI_EUTILS_URL", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"),
    "email": os.environ.get("NCBI_EMAIL", ""),
    "api_key": os.environ.get("NCBI_API_KEY", ""),
}

DEBUG = False
SECRET_KEY = secret_key(TERMLOOM_HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if public_host := urlsplit(TERMLOOM_URL).hostname:
    ALLOWED_HOSTS.append(public_host)
    CSRF_TRUSTED_ORIGINS = [TERMLOOM_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = TERMLOOM_URL.startswith("https:")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# Whether browsers should ship a domain as HTTPS-only is for its owner to say.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
TERMLOOM_PROXY = os.environ.get("TERMLOOM_PROXY", "127.0.0.1")
SECURE_CSP: dict[str, list[str]] = {
    **{name: [CSP.NONE] for name in ("default-src", "base-uri", "frame-ancestors")},
    **{name: [CSP.SELF] for name in ("script-src", "style-src", "connect-src", "form-action")},
    "img-src": [CSP.SELF, "data:"],
}
# Browsers share cookies between ports, so the demo would sign people out of real work.
SESSION_COOKIE_NAME = f"termloom_{zlib.crc32(bytes(TERMLOOM_HOME)):08x}"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "django_htmx",
    "django_tasks_db",
    "drf_spectacular_sidecar",
    "termloom",
    "termloom.accounts",
    "kg",
    "curation",
    "mlpipeline",
    "patents",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "termloom.languages.PageLanguageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "termloom.accounts.throttling.RateLimitMiddleware",
    "termloom.accounts.audit.AuditMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "termloom.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "termloom.middleware.UserErrorMiddleware",
]
ROOT_URLCONF = "termloom.urls"

SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    "cached_statements": 1000,  # Each length of a list of ids makes a statement of its own.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
}
database: Any = {"ENGINE": "django.db.backends.sqlite3", "NAME": TERMLOOM_HOME / "termloom.sqlite3"}
if database_url := os.environ.get("DATABASE_URL"):
    database = dj_database_url.parse(database_url)
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = SQLITE_OPTIONS
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["files", "models"]}}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["termloom.accounts.sessions.Backend"]
SESSION_ENGINE = "termloom.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "termloom.accounts.single_sign_on.AccountAdapter"
SOCIALACCOUNT_ADAPTER = "termloom.accounts.single_sign_on.ProviderAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
TERMLOOM_SSO_NAME = ""
if issuer := os.environ.get("TERMLOOM_OIDC_ISSUER"):
    TERMLOOM_SSO_NAME = os.environ.get("TERMLOOM_OIDC_NAME", "single sign-on")
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    provider = {
        "provider_id": "oidc",
        "name": TERMLOOM_SSO_NAME,
        "client_id": os.environ.get("TERMLOOM_OIDC_CLIENT_ID", ""),
        "secret": os.environ.get("TERMLOOM_OIDC_SECRET", ""),
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [provider]}}
    # The sign-in form ends at the provider, whose pages may be on hosts other than the issuer's.
    SECURE_CSP["form-action"] += ["https:", "{}://{}".format(*urlsplit(issuer))]

# The wheel carries these folders inside the package; a checkout has them beside it.
PACKAGE = Path(__file__).parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "termloom.accounts.links.sign_on_name",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "kg.views.filters",
                "termloom.languages",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

# Neither library is an installed app: commands would then import them as they start.
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "termloom.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "termloom.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Termloom API",
    "VERSION": "1",
    "DESCRIPTION": "Everything that the pages do, with the same roles and the same blindness.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PATH_CONVERTER_OVERRIDES": {"id": int, "curie": str, "release": str},
    "PREPROCESSING_HOOKS": ["termloom.api.schema.without_secrets"],
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE / "locale"]
FORMAT_MODULE_PATH = "termloom.formats"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_HTTPONLY = True
LANGUAGE_COOKIE_SAMESITE = "Lax"
LANGUAGE_COOKIE_SECURE = SESSION_COOKIE_SECURE

TIME_ZONE = os.environ.get("TERMLOOM_TIME_ZONE", "UTC")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {"django": {"level": "ERROR"}},
}
