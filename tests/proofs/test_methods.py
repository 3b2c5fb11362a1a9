from typing import get_args

from domainproof.proofs.methods import METHODS
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import Method
from domainproof.settings import PollingSettings


def test_the_table_the_enum_and_the_setting_name_the_same_methods():
    names, _ = get_args(PollingSettings.model_fields["methods"].annotation)
    assert list(METHODS) == list(Method) == list(get_args(names))


def test_every_instruction_gives_the_token_to_copy():
    proof = Proof("app.shop.test", "ab12cd34")
    for spec in METHODS.values():
        assert any(proof.token in value.text for value in spec.instruct(proof, "shop.test").values)
