"""Django's Chinese groups no digits, which makes large counts hard to read."""

THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
