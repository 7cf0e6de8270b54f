from termloom.api import people
from termloom.api.operations import route
from termloom.views.backups import back_up

urlpatterns = [
    route("me/", get=people.get_me),
    route("me/password/", post=people.change_password),
    route("tokens/", get=people.list_tokens, post=people.create_token),
    route("tokens/<id:pk>/revoke/", post=people.revoke_token),
    route("people/", get=people.list_people, post=people.add_person),
    route("people/<id:pk>/", patch=people.set_access),
    route("people/<id:pk>/reset/", post=people.make_reset_link),
    route("invitations/", get=people.list_invitations, post=people.invite),
    route("invitations/<id:pk>/withdraw/", post=people.withdraw_invitation),
    route("audit/", get=people.list_audit_log),
    route("backups/", post=back_up),
]
