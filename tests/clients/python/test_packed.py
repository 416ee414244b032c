import random

from throng import v1
from throng._packed import unpack


def as_lists(message):
    return {name: array.tolist() for name, array in unpack(message).items()}


def test_numbers_of_every_length_come_out_as_protobuf_reads_them():
    rng = random.Random(1)
    unsigned = [0, 2**64 - 1, *(rng.getrandbits(bits) for bits in range(65) for _ in range(5))]
    signed = [-(2**63), 2**63 - 1, *(rng.choice([-1, 1]) * (n >> 1) for n in unsigned)]
    for message in (
        v1.AgentColumns(ids=unsigned, x=[0.1, -3e7], touching=[True, False], status=[4, -1]),
        v1.Steps(runs=[0, 2**32 - 1], changes=signed),
        v1.Steps(),
    ):
        assert as_lists(message) == {f.name: list(values) for f, values in message.ListFields()}


def test_a_field_from_a_newer_server_is_passed_over():
    field_1000 = b"\xc0\x3e\x07"
    known = v1.AgentColumns(ids=[1], flock=[2]).SerializeToString()
    assert as_lists(v1.AgentColumns.FromString(field_1000 + known)) == {"ids": [1], "flock": [2]}
