from termloom.api import people
from termloom.api.operations import route

urlpatterns = [
    route("me/", get=people.get_me),
    route("me/password/", post=people.change_password),
    route("tokens/", get=people.list_tokens, post=people.create_token),
    route("tokens/<id:pk>/revoke/", post=people.revoke_token),
    route("people/", get=people.list_people, post=people.add_person),
    route("people/<id:pk>/", patch=people.set_access),
]
