import pytest

pytest.register_assert_rewrite("tests.support.customers")  # so that a broken promise shows its values
