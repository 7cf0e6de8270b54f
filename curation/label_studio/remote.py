"""The calls that Termloom makes to Label Studio. Nothing else touches its SDK."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from kg.errors import UserError

HOW_TO_INSTALL = gettext_lazy(
    "The Label Studio bridge is an optional extra. In Termloom's folder and environment, run "
    "pip install -c constraints.txt '.[label-studio]' and then start Termloom again."
)
NOT_LABEL_STUDIO = gettext_lazy(
    "That address did not answer as Label Studio does. "
    "Give the address of its start page, as it is after any redirect."
)
PAGE_SIZE = 200
SETTINGS = ("label_config", "expert_instruction", "maximum_annotations", "model_version")
SUGGESTED_BY = "Termloom"

Json = dict[str, Any]


class RemoteTask(NamedTuple):
    id: int
    data: Json
    overlap: int
    annotations: list[Json]
    drafts: list[Json]
    predictions: list[Json]


class RemoteProject(NamedTuple):
    id: int
    settings: Json


def is_installed() -> bool:
    return find_spec("label_studio_sdk") is not None


def require_installed() -> None:
    if not is_installed():
        raise UserError(HOW_TO_INSTALL)


class Remote:
    def __init__(self, client: Any) -> None:
        self.client = client

    def emails(self) -> dict[int, str]:
        users = self.client.users.list()
        if not isinstance(users, list) or not all(hasattr(user, "email") for user in users):
            raise UserError(NOT_LABEL_STUDIO)
        return {user.id: user.email or "" for user in users}

    def find_project(self, marker: str) -> RemoteProject | None:
        """Not by id, which a push that was cut off never learnt and a new installation reuses.

        The oldest, because a copy of a project has the marker too.
        """
        marked = [
            project
            for project in self.client.projects.list(page_size=100)
            if marker in f"{project.description} {project.label_config}"
        ]
        if (found := min(marked, key=lambda project: project.id, default=None)) is None:
            return None
        return RemoteProject(found.id, {name: getattr(found, name) or "" for name in SETTINGS})

    def create_project(self, **settings: Any) -> RemoteProject:
        return RemoteProject(self.client.projects.create(**settings).id, settings)

    def update_project(self, project: int, **settings: Any) -> None:
        self.client.projects.update(project, **settings)

    def tasks(self, project: int) -> Iterator[RemoteTask]:
        for task in self.client.tasks.list(project=project, page_size=PAGE_SIZE, resolve_uri=False):
            predictions = [each.model_dump() for each in task.predictions]
            drafts = [each.model_dump() for each in task.drafts]
            yield RemoteTask(
                task.id, task.data, task.overlap, task.annotations, drafts, predictions
            )

    def add_tasks(self, project: int, tasks: Sequence[Json]) -> None:
        self.client.projects.import_tasks(project, request=tasks)

    def set_overlap(self, task: int, overlap: int) -> None:
        self.client.tasks.update(str(task), overlap=overlap)

    def add_prediction(self, task: int, prediction: Json) -> None:
        self.client.predictions.create(task=task, **prediction)

    def delete_prediction(self, prediction: int) -> None:
        self.client.predictions.delete(prediction)


@contextmanager
def opened(url: str, token: str, seconds: float = 300) -> Iterator[Remote]:
    """Failures become UserErrors. Their causes are dropped, because those may hold the token."""
    require_installed()
    import httpx
    from label_studio_sdk import LabelStudio
    from label_studio_sdk.core.api_error import ApiError

    try:
        # httpx follows no redirect, which would carry the token to an address that nobody chose.
        with httpx.Client(timeout=httpx.Timeout(seconds, connect=10)) as http:
            # A retried import would add its tasks twice.
            sdk = LabelStudio(
                base_url=url, api_key=token, httpx_client=http, timeout=http.timeout, max_retries=0
            )
            yield Remote(sdk)
    except ApiError as error:
        raise UserError(_refusal(error.status_code, error.body, token)) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = type(error).__name__
        raise UserError(
            _("Label Studio did not answer ({cause}). Check that it is running.").format(
                cause=cause
            )
        ) from None
    except json.JSONDecodeError:
        raise UserError(NOT_LABEL_STUDIO) from None


def _refusal(status: int | None, body: Any, token: str) -> str:
    if status in (401, 403):
        return _(
            "Label Studio refused the access token. Copy a new one from its Account & Settings "
            "page, and connect again."
        )
    if not isinstance(body, dict):
        return f"HTTP {status}. {NOT_LABEL_STUDIO}"
    detail = str(body.get("validation_errors") or body.get("detail", "")).replace(token, "…")
    return _("Label Studio answered HTTP {status}: {detail}").format(
        status=status, detail=detail[:300]
    )
