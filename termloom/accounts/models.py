from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    ANNOTATOR = "annotator"
    CURATOR = "curator"
    ADMIN = "admin"


class User(AbstractUser):
    role = models.CharField(max_length=12, choices=Role, default=Role.VIEWER)

    def has_role(self, role: Role) -> bool:
        return self.is_active and Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_curator(self) -> bool:
        return self.has_role(Role.CURATOR)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)
