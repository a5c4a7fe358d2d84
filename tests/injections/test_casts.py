"""One attack of each multiparty injection, in every cast that its own tests leave out.

The casts have 2, 3 and 9 parties, with the cheater first, the cheater last, and all but one
colluding. The dearest runs among nine parties need SELFTRUST_CASTS=all.
"""

import inspect
import os

import pytest

from tests.injections import (
    packed_rig,
    test_clients,
    test_conversion,
    test_masks,
    test_mixnet,
    test_mixnet_decryption,
    test_mixnet_keys,
    test_online,
    test_packed,
    test_packed_replies,
    test_preprocessing,
    test_setup,
    test_store,
    test_timing,
    test_transport,
)
from tests.injections.arena import EVERY_CAST
from tests.injections.test_masks import replies  # noqa: F401
from tests.injections.test_mixnet import assert_stopped  # noqa: F401
from tests.injections.test_online import made, shares  # noqa: F401
from tests.injections.test_packed import raw_shares  # noqa: F401
from tests.injections.test_preprocessing import used_keys  # noqa: F401
from tests.injections.test_store import depot  # noqa: F401
from tests.injections.test_transport import taken  # noqa: F401
from tests.parties import P

ATTACKS = [
    (test_transport.test_01_different_values_to_different_parties, "opening"),
    (test_transport.test_02_replay, "run"),
    (test_transport.test_03_damaged_messages, "duplicated"),
    (test_transport.test_04_a_scalar_that_is_not_reduced, "opening"),
    (test_timing.test_05_withdrawal_in_each_round, "silence"),
    (test_setup.test_06_other_settings, {"security": 39}, "--security 39"),
    (test_setup.test_07_a_coin_that_is_not_the_one_committed_to, "opened wrongly"),
    (test_timing.test_08_delays_and_reordering_change_nothing,),
    (test_preprocessing.test_09_a_bad_key, "short"),
    (test_packed.test_10_a_smooth_key_does_not_show_b,),
    (test_preprocessing.test_11_an_oversized_number_is_caught_if_its_test_is_opened, "a"),
    (test_packed.test_12_a_false_proof, "another key's"),
    (test_preprocessing.test_13_a_wrong_reply_shows_only_at_the_sacrifice, "another b"),
    (test_packed_replies.test_14_a_reply_that_wraps_aborts_for_the_upper_half,),
    (test_preprocessing.test_15_a_reply_that_holds_another_ciphertext_ends_the_keys_life,),
    (test_preprocessing.test_16_a_committed_product_is_off_by_one, [1, 0]),
    (test_preprocessing.test_17_errors_matched_to_a_guessed_challenge,),
    (test_preprocessing.test_18_a_commitment_that_the_cheater_cannot_open, "cancelling"),
    (test_preprocessing.test_19_a_wrong_seed, 1),
    (test_masks.test_20_a_mask_beyond_the_slack, 2**146),
    (test_masks.test_21_a_negative_mask_inside_the_slack_does_no_harm,),
    (test_masks.test_22_the_masks_in_real_replies_have_full_length_and_keys_change,),
    (test_online.test_23_24_wrong_shares_in_a_multiplication, [1]),
    (test_online.test_25_an_error_that_would_lift_a_secret_over_the_mask, lambda z: z > 9),
    (test_online.test_26_a_wrong_output_never_reaches_the_program, "output share", False),
    (test_online.test_27_a_wrong_share_of_an_input_mask, 0),
    (test_online.test_28_a_wrong_share_in_making_a_bit, 1),
    (test_store.test_29_one_party_that_is_up_to_date_is_enough,),
    (test_store.test_30_what_is_altered_under_the_seal_fails_the_next_barrier, "share"),
    (test_online.test_31_an_input_out_of_range, P - 1),
    (
        test_online.test_32_a_comparison_without_a_usable_bound_is_refused_before_any_message,
        "too wide",
    ),
    (test_online.test_33_a_cheater_can_take_the_output_and_withhold_its_share,),
    (test_online.test_34_those_who_are_no_receivers_get_no_share_of_the_value,),
    (test_clients.test_35_a_bad_share, None),
    (test_clients.test_36_a_server_cannot_give_two_views, "certificate"),
    (test_clients.test_37_a_false_complaint, False),
    (test_mixnet_keys.test_38_a_wrong_sub_share_for_one_party,),
    (test_mixnet.test_40_a_ciphertext_outside_the_group, "P-256"),
    (test_mixnet.test_41_a_changed_list, test_mixnet.replace_a_row, None),
    (test_mixnet.test_42_a_mixer_alters_its_reply,),
    (test_mixnet.test_43_a_proof_of_another_statement, test_mixnet.another_list),
    (test_mixnet.test_44_the_identity_is_accepted_and_one_honest_mixer_hides_the_order,),
    (test_mixnet_decryption.test_45_every_honest_party_refuses_a_chain_that_cheaters_made,),
    (
        test_mixnet_decryption.test_46_the_party_is_named_and_the_others_finish_without_it,
        test_mixnet_decryption.one_wrong_factor,
    ),
    (test_conversion.test_47_another_sign_than_the_committed_one,),
]
"""A test, and the values of its last arguments. The others are fixtures."""

NO_CHEATING_PARTY = {8, 22, 32, 35}
TWO_HONEST = {1}
"""One honest party cannot be told different things."""
AFFORDABLE_AMONG_NINE = {
    **{row: [] for row in (10, 12, 13, 14, 15, 17, 19, 22)},
    **{row: [[9]] for row in (11, 16, 44, 46)},
}
"""For the dear rows, the cheaters that every run of the suite tries."""


def row_of(attack):
    return int(attack.__name__.split("_")[1])


def own_casts(attack):
    [mark] = [m for m in attack.pytestmark if m.args and m.args[0] in ("arena", "depot")]
    return [cast.values[0] if hasattr(cast, "values") else cast for cast in mark.args[1]]


def missing_casts(attack):
    row, everything = row_of(attack), os.environ.get("SELFTRUST_CASTS") == "all"
    for n, cheaters in [(2, []), (3, []), (9, [])] if row in NO_CHEATING_PARTY else EVERY_CAST:
        possible = row not in TWO_HONEST or n - len(cheaters) > 1
        affordable = everything or n < 9 or cheaters in AFFORDABLE_AMONG_NINE.get(row, [cheaters])
        if possible and affordable and (n, cheaters) not in own_casts(attack):
            yield n, cheaters


def cases(fixture):
    found = [
        pytest.param(
            (n, cheaters), attack, last, id=f"{attack.__name__}-{''.join(map(str, cheaters))}of{n}"
        )
        for attack, *last in ATTACKS
        if fixture in inspect.signature(attack).parameters
        for n, cheaters in missing_casts(attack)
    ]
    return pytest.mark.parametrize((fixture, "attack", "last"), found, indirect=[fixture])


def call(request, attack, last):
    names = list(inspect.signature(attack).parameters)
    attack(*map(request.getfixturevalue, names[: len(names) - len(last)]), *last)


@pytest.mark.services
@cases("arena")
def test_among_parties(request, arena, decryptors, attack, last):
    if inspect.getmodule(attack) in (test_packed, test_packed_replies):
        packed_rig.spare_the_search_for_keys(arena.monkeypatch)
        packed_rig.choose_proofs(arena.monkeypatch, attack.__name__)
    call(request, attack, last)


@pytest.mark.services
@cases("depot")
def test_among_stores(request, depot, attack, last):  # noqa: F811
    call(request, attack, last)
