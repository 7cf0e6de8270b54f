from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy, pgettext_lazy


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer", pgettext_lazy("role", "Viewer")
    ANNOTATOR = "annotator", pgettext_lazy("role", "Annotator")
    CURATOR = "curator", pgettext_lazy("role", "Curator")
    ADMIN = "admin", pgettext_lazy("role", "Admin")

    @property
    def noun(self) -> str:
        """As it stands in a sentence."""
        return self.label.lower()


class User(AbstractUser):
    role = models.CharField(max_length=12, choices=Role, default=Role.VIEWER)

    def has_role(self, role: Role) -> bool:
        return self.is_active and Role.values.index(self.role) >= Role.values.index(role)

    @property
    def access(self) -> str:
        return f"{self.username} as {self.role}{'' if self.is_active else ', deactivated'}"

    @property
    def is_curator(self) -> bool:
        return self.has_role(Role.CURATOR)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


class Token(models.Model):
    """Lets a program act as its owner. The secret itself is never stored."""

    class Scope(models.TextChoices):
        """Each scope allows all that the ones before it allow."""

        RECONCILE = "reconcile", gettext_lazy("OpenRefine only")
        READ = "read", gettext_lazy("read only")
        WRITE = "write", gettext_lazy("read and write")

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=12, choices=Scope)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12)  # how the secret begins
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def allows(self, scope: Scope) -> bool:
        return self.Scope.values.index(self.scope) >= self.Scope.values.index(scope)


class Invitation(models.Model):
    name = models.CharField("for whom", max_length=100)
    role = models.CharField(max_length=12, choices=Role, default=Role.CURATOR)
    author = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)  # when it was used or withdrawn

    def __str__(self) -> str:
        return f"{self.name} as {self.role}"


class AuditQuerySet(models.QuerySet["AuditEvent"]):
    def about(self, text: str) -> AuditQuerySet:
        fields = "user__username", "action", "detail", "address"
        holding = (models.Q((f"{field}__icontains", text)) for field in fields)
        return self.filter(models.Q(*holding, _connector=models.Q.OR)) if text else self


class AuditEvent(models.Model):
    """Never changed or deleted. A command has neither a user nor an address."""

    at = models.DateTimeField(auto_now_add=True, db_index=True)
    user = models.ForeignKey(User, models.PROTECT, null=True)
    action = models.CharField(max_length=100)
    detail = models.CharField(max_length=300)
    address = models.CharField(max_length=100)

    objects = AuditQuerySet.as_manager()
