"""Who is calling: a token in a header, or for OpenRefine in the address."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from termloom.accounts import tokens
from termloom.accounts.models import Token, User


def _owner(secret: str) -> tuple[User, Token]:
    if (token := tokens.use(secret)) is None:
        raise AuthenticationFailed("The token is unknown or revoked, or its owner is deactivated.")
    return token.user, token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        return _owner(key)


class AddressAuthentication(BearerAuthentication):
    """OpenRefine sends no header, so its token is part of the service's address."""

    def authenticate(self, request: Request) -> tuple[User, Token]:
        user, token = _owner((request.parser_context or {})["kwargs"]["secret"])
        if token.scope != Token.Scope.RECONCILE:
            raise AuthenticationFailed(
                "Addresses get copied and logged, so only a token for OpenRefine works in one."
            )
        return user, token


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
