import pytest

from fieldlore_streams.confidence.contradiction import restates, severity
from fieldlore_workers.assertions import Parser

parse, accept = Parser().parse, Parser().accept


def clash(first, second):
    return max(severity(a.claim, b.claim) for a in parse(first) for b in parse(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The default timeout is 30 s.", "The default timeout is **one minute**."),
        ("The default timeout is 30 s.", "The timeout defaults to 45 seconds."),
        ("The backup takes half a minute.", "The backup takes an hour."),
        ("Set the pool size to 20.", "The pool size should be 50 connections."),
        ("Torque the bolts to 40 Nm.", "The bolt torque is 60 ft-lb."),
        ("Take 400 mg of ibuprofen.", "The dose of ibuprofen is 2 g."),
        ("The error budget is 0.1%.", "The error budget is 5 percent."),
        ("Water boils at 100 °C.", "Water boils at 180 degrees Fahrenheit."),
        ("The page size is 8 KB.", "The page size is 4096 bytes."),
        ("The delay is at most 5 s.", "The delay is between 10 and 20 seconds."),
        ("Merge sort runs in O(n log n).", "The time complexity of merge sort is O(n²)."),
        ("Quicksort is O(n^2) in the worst case.", "The worst-case complexity of quick sort is O(n log n)."),
        ("Never enable autocommit.", "Always enable autocommit."),
        ("Turn off autocommit.", "You should enable autocommit."),
        ("HashMap is thread-safe.", "`HashMap` isn't thread safe."),
        ("The capital of Australia is Canberra.", "Australia's capital is Sydney."),
        ("The capital of Australia is Canberra.", "The capital of Australia is not Canberra."),
        ("On Linux, the timeout is 30 s.", "The timeout is 5 s on Windows and 60 s on Linux."),
        ("Below 5 °C, the cure time is 8 hours.", "The cure time is 2 hours at 35 °F."),
        ("Assume the list has 5 items.", "So the list has six items."),
    ],
)
def test_answers_that_cannot_both_be_true_contradict(first, second):
    assert clash(first, second) >= 0.5


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The timeout is 30 s.", "The timeout is half a minute."),
        ("The timeout is 90 s.", "The timeout is one and a half minutes."),
        ("The timeout is 30 s.", "The timeout is 20-40 seconds."),
        ("The timeout is 30 s ± 10 s.", "The timeout is 38 s."),
        ("The heap is 64 GB.", "The heap is 65,536 MiB."),
        ("Water boils at 100 °C.", "Water boils at 212 °F."),
        ("The quota is 100 requests.", "The quota is 5 users."),
        ("Merge sort runs in O(n log n).", "Merge sort is O(log(n)*n)."),
        ("Merge sort runs in O(n*log2 n).", r"Merge sort is $O(3n \log n + n)$."),
        ("Merge sort takes O(n log n) time.", "Merge sort takes O(n) space."),
        ("Merge sort takes O(n log n) time.", "Merge sort's memory use is O(n)."),
        ("Tree search is O(h).", "Tree search is O(log n)."),
        ("Quicksort is O(n^2) in the worst case.", "Quicksort is O(n log n) on average."),
        ("On Linux, the timeout is 30 s.", "On Windows, the timeout is 60 s."),
        ("The cure time is 8 hours below 5 °C.", "The cure time is 2 hours above 25 °C."),
        ("The cure time is 8 hours below 5 °C.", "The cure time is 2 hours above 5 °C."),
        ("In Python 3.1, the stack size is 5.", "In Python 3.10, the stack size is 9."),
        ("Never disable autocommit.", "Always enable autocommit."),
        ("The capital of Australia is Canberra.", "The capital of Australia is small."),
        ("The author of Emma is Jane Austen.", "The author of Emma is Austen."),
    ],
)
def test_answers_that_can_both_be_true_do_not(first, second):
    assert clash(first, second) == 0


@pytest.mark.parametrize(
    "answer",
    [
        "## Linux\nThe timeout is 30 s.\n## Windows\nThe timeout is 60 s.",
        "On Linux:\n- The timeout is 30 s.\n\nOn Windows:\n- The timeout is 60 s.",
        "1. Set the oven to 220 °C.\n2. Set the oven to 160 °C.",
        "Set the oven to 220 °C. Then set the oven to 160 °C.",
        "Merge sort takes O(n log n) time and O(n) space.",
    ],
)
def test_the_parts_of_one_answer_keep_their_settings(answer):
    first, second = parse(answer)
    assert severity(first.claim, second.claim) == 0


@pytest.mark.parametrize(
    ("answer", "disproof"),
    [
        ("17 * 23 = 381", "17 × 23 is 391, not 381"),
        ("So 2*3*4 = 25.", "2×3×4 is 24, not 25"),
        ("The total is 1,200 + 34 = 1,334.", "1200 + 34 is 1234, not 1334"),
        ("The pool needs 12 * 8 = 86 connections.", "12 × 8 is 96, not 86"),
        ("15% of 200 is 35.", "15% of 200 is 30, not 35"),
        ("Seven times eight is fifty-four.", "7 × 8 is 56, not 54"),
        ("1/3 = 0.35", "1/3 is 0.3333333333, not 0.35"),
        ("2 hours is 100 minutes.", "2 hours is 120 minutes, not 100 minutes"),
        ("n^2 + n is O(n).", "n^2 + n grows faster than n, so it is not O(n)"),
    ],
)
def test_a_wrong_calculation_comes_with_the_right_result(answer, disproof):
    assert [each.disproof for each in parse(answer) if each.disproved] == [disproof]


@pytest.mark.parametrize(
    "answer",
    [
        "365 * 24 * 3600 = 31.5 million",
        *("17 * 23 = 391", "1/3 = 0.33", "2/3 = 0.66", "7 / 2 = 3", "2**10 = 1024", "5 ^ 3 = 6", "sqrt(2) = 1.414"),
        *("0.1 + 0.2 = 0.30000000000000004", "17/20 = 85%", "17/20 * 100 = 85%", "2 + 3 = 5 * 2 = 10", "5! = 120"),
        *(
            "1 KB is 1024 bytes",
            "1 year is 52 weeks",
            "37 °C is 98.6 °F",
            "n + 1 is O(n^2)",
            "1000 * 1500 = 1.5 million",
        ),
    ],
)
def test_a_right_or_rounded_calculation_stands(answer):
    assert {(each.type, each.disproved) for each in parse(answer)} == {("calculation", False)}


@pytest.mark.parametrize(
    "answer",
    [
        *("The timeout is 1h30m.", "Sorting is O(log n^2)."),
        *("Is the timeout 30 s?", "The timeout might be 30 s.", "```\n17 * 23 = 381\n```", "It takes 5 s.", "x = 5"),
        *("The answer is 42.", "x + 2 * 3 = 10", "2x + 3 = 7", "In binary, 1 + 1 = 10.", "7 + 8 = 3 (mod 12)"),
        *("You wrote 17 * 23 = 381.", "If 2 + 2 = 5, anything follows.", "5 * 12 = 1 hour", "100 + 10% = 110"),
        *("9^9^9^9 = 1", "99999999! = 1", "1/0 = 5", "The time complexity is O(n).", "Half of 10 + 2 = 7"),
    ],
)
def test_questions_hedges_code_and_fragments_assert_nothing(answer):
    assert parse(answer) == []


def test_a_unit_with_two_sizes_is_never_disproved():
    assert {each.disproved for each in parse("1 kb is 125 bytes. 1 calorie is 4184 J.")} == {False}


def test_a_premise_is_marked_as_one():
    assert [each.type for each in parse("Assume the list has 5 items. The list has 6 items.")] == [
        "premise",
        "quantity",
    ]


def test_a_ready_made_assertion_meets_one_from_prose():
    (said,) = parse("On Linux, the default timeout is 30 s.")
    given = accept("default timeout", "two minutes", ["Linux"])
    assert severity(said.claim, given.claim) > 0
    assert restates(said.claim, given.claim)
    assert not restates(said.claim, accept("default timeout", "two minutes").claim)
    assert accept("17 * 23", "381").disproved


def test_text_is_never_run(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    parse(f"{code} + 1 = 2. Sorting is O({code}). The timeout is 5 {code}.")
    assert accept(code, f"O({code})", [code]).claim.sort == "choice"
    assert not (tmp_path / "ran").exists()
