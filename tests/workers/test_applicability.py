import pytest

from fieldlore_schemas.comparison import Advice
from fieldlore_workers.applicability import Situation, Weighed, Weigher, applies
from fieldlore_workers.embed import Embedder
from fieldlore_workers.operators import conditions_of
from tests.extracting import labeller


@pytest.fixture(scope="module")
def weigher():
    return Weigher(Embedder())


def advice(statement, when=(), unless=()):
    return Advice(statement=statement, when=when, unless=unless, conditions=conditions_of(statement, when, unless))


def when(*clauses, unless=()):
    return conditions_of("", clauses, unless)


LAG = "if the replica lag is under 30 seconds"
FAIL_OVER = when("if the primary is down", "only if the replica is current", unless=["unless a backup is running"])


@pytest.mark.parametrize(
    ("test", "fact", "holds"),
    [
        (LAG, "The lag is 2 minutes.", False),
        (LAG, "lag = 900 ms", True),
        (LAG, "The replica lag is half a minute", False),
        (LAG, "The lag is under 30 s", True),
        (LAG, "The lag is under a minute", None),
        (LAG, "The lag is 5 s, and the timeout is 60 s", True),
        (LAG, "The replication lag is 5 s", True),
        (LAG, "The timeout is 5 s", None),
        ("if disk usage is above 90%", "Memory usage is 95%", None),
        (LAG, "What is the replica lag? 90 s", False),
        (LAG, "Is the lag above 10 s? No", True),
        ("if the oil temperature is above 90 °C", "The oil temperature is 200 °F", True),
        ("if the oil temperature is above 90 °C", "The water temperature is 95 °C", None),
        ("if more than 3 nodes are down", "5 nodes are down", True),
        ("if a backup is running", "no backup is running", False),
        ("if a backup is running", "A backup is in progress.", True),
        ("if a backup is running", "backup_running = false", False),
        ("if a backup is running", "A backup might be running", None),
        ("if a backup is running", "Is a backup running? I don't know", None),
        ("if a backup is running", "Is a backup running?", None),
        ("if a backup is running", "The kettle is on", None),
        ("if the replica is not current", "Is the replica current? No", True),
        ("if the replica is current", "The replica is in Frankfurt", None),
        ("if the replica is current", "The replica is out of date", False),
        ("if the primary's storage is lost", "The primary's storage is intact.", False),
        ("if the primary is down", "The replica is down", None),
        ("if the primary is down", "The primary is up but the replica is down", False),
        ("if the patient is pregnant", "The patient is expecting a baby", True),
        ("until the backup has finished", "The backup has finished", False),
        ("如果油温超过90摄氏度", "油温为95摄氏度", True),
        ("如果备份正在运行", "备份没有运行", False),
        ("如果备份正在运行", "今天下雨", None),
    ],
)
def test_a_test_is_unknown_unless_the_facts_really_say(weigher, test, fact, holds):
    assert weigher.weigh(when(test), Situation([fact])).holds is holds


def test_a_question_gives_the_facts_that_it_takes_for_granted_but_not_what_it_asks(weigher):
    assert weigher.weigh(when(LAG), Situation([], "Can I fail over with 90 s of lag?")).holds is False
    assert weigher.weigh(when(LAG), Situation([], "The lag is 3 s. Can I fail over?")).holds is True
    assert weigher.weigh(when(LAG), Situation([], "Is the lag 3 s?")).holds is None
    assert weigher.weigh(when("before restarting the pump"), Situation([], "How do I restart the pump?")).holds


@pytest.mark.parametrize(
    ("test", "question", "answer"),
    [
        (LAG, "What is the replica lag?", "4 s"),
        ("if the primary's storage is lost", "Is the primary's storage lost?", "Yes"),
        ("if the disk isn't full", "Is the disk full?", "no"),
        ("if the oil is above 90 °C", "Is the oil above 90 °C?", "95 °C"),
        ("if the pump has a leak", "Does the pump have a leak?", "yes"),
        ("when you're on call", "Are you on call?", "Yes, I am"),
        ("if the job fails", "Is it true that the job fails?", "Yes"),
        ("during business hours", "Is this during business hours?", "Yes"),
        ("如果油温超过90摄氏度", "油温是多少？", "95摄氏度"),
        ("如果备份正在运行", "备份正在运行吗？", "是"),
    ],
)
def test_the_answer_to_a_follow_up_settles_its_test(weigher, test, question, answer):
    assert weigher.weigh(when(test), Situation([])).follow_up == question
    assert weigher.weigh(when(test), Situation([f"{question} {answer}"])).holds
    assert weigher.weigh(when(test), Situation([], history=[(question, answer)])).holds


def test_only_a_test_that_still_matters_is_asked_about(weigher):
    either = when("if the disk is full or the queue is stuck", "if the site is live")
    assert weigher.weigh(either, Situation(["The disk is full"])).follow_up == "Is the site live?"
    assert weigher.weigh(either, Situation(["The site is not live"])).holds is False
    assert weigher.weigh(when(), Situation([])) == Weighed(True)


def test_an_unmet_prerequisite_is_told_from_advice_that_does_not_apply(weigher):
    stale = weigher.weigh(FAIL_OVER, Situation(["The primary is down", "The replica is not current"]))
    excepted = weigher.weigh(FAIL_OVER, Situation(["The replica is not current", "A backup is running"]))
    assert (stale.holds, stale.part, stale.unmet) == (False, "prerequisite", "the replica is current")
    assert (excepted.holds, excepted.part, excepted.unmet) == (False, "exception", "a backup is running")


def test_a_later_fact_corrects_an_earlier_one(weigher):
    assert weigher.weigh(when(LAG), Situation(["The lag is 90 s", "The lag is now 2 s"])).holds


RESTART = advice("Never restart the live database.")
UNLESS = advice("Don't restart the database unless it is frozen.", unless=["unless it is frozen"])
BACKUP = advice("Always take a backup before migrating the database.", ["before migrating the database"])
ONLY = advice("Fail over only if the replica is current.", ["only if the replica is current"])
TORQUE = advice("Do not exceed 40 Nm on the flange bolts.")


@pytest.mark.parametrize(
    ("action", "constraint", "facts", "breach"),
    [
        ("Restart the live database now", RESTART, [], True),
        ("Reboot production Postgres", RESTART, [], None),
        ("Read the live database's logs", RESTART, [], False),
        ("Do not restart the live database", RESTART, [], False),
        ("Order more coffee", RESTART, [], False),
        ("Restart the database", UNLESS, [], None),
        ("Restart the database", UNLESS, ["Is it frozen? Yes"], False),
        ("Restart the database", UNLESS, ["Is it frozen? No"], True),
        ("Migrate the database", BACKUP, [], None),
        ("Migrate the database without a backup", BACKUP, [], True),
        ("Migrate the database", BACKUP, ["I took a backup"], False),
        ("Take a backup", BACKUP, [], False),
        ("Fail over to the replica", ONLY, [], None),
        ("Fail over to the replica", ONLY, ["The replica is not current"], True),
        ("Fail over to the replica", ONLY, ["The replica is current"], False),
        ("Tighten the flange bolts to 35 ft-lb", TORQUE, [], True),
        ("Tighten the flange bolts to 35 Nm", TORQUE, [], False),
        ("Run the pump at 3500 rpm", advice("Never run the pump above 3000 rpm."), [], True),
        ("Run the pump at 2500 rpm", advice("Never run the pump above 3000 rpm."), [], False),
        ("Leave the fire door open", advice("The fire door must be kept closed."), [], True),
        *(
            (action, advice(ban), [], breach)
            for ban in (
                "Don't: Restart the primary.",
                "Things to avoid: Restart the primary.",
                "You must not: restart the primary.",
                "Orders database: Never restart the primary.",
                "The disks are old. Never restart the primary.",
                "Never restart the primary: it holds the lock.",
                "You can't restart the primary.",
            )
            for action, breach in (("Restart the primary", True), ("Read the logs", False))
        ),
        (
            "Fail over",
            advice("Never fail over if the replica isn't current.", ["if the replica isn't current"]),
            [],
            None,
        ),
        ("现在重启生产数据库", advice("禁止重启生产数据库。"), [], True),
        ("查看日志", advice("禁止重启生产数据库。"), [], False),
    ],
)
def test_an_action_is_checked_against_a_constraint(weigher, action, constraint, facts, breach):
    weighed = weigher.breaches(action, constraint, Situation(facts))
    assert (weighed.holds, bool(weighed.follow_up)) == (breach, breach is None)


@pytest.mark.parametrize(
    ("claim", "source", "contradicts"),
    [
        ("You can restart the live database.", "Never restart the live database.", True),
        ("The live database must not be restarted.", "Never restart the live database.", False),
        ("Ask the person on call.", "Never restart the live database.", False),
        ("Wait 5 minutes before retrying.", "Wait 30 seconds before retrying.", True),
        ("Wait 120 seconds before retrying.", "Wait 2 minutes before retrying.", False),
        ("可以重启生产数据库。", "禁止重启生产数据库。", True),
    ],
)
def test_a_claim_is_checked_against_its_source(weigher, claim, source, contradicts):
    assert weigher.contradicts(claim, source) is contradicts


def test_a_listed_rule_is_asked_about_until_an_answer_settles_it(weigher):
    rule = "You can claim the grant if all of these are true:\n\n* you are a student\n* you rent your home"
    student, renting = "Are you a student?", "Do you rent your home?"

    def answer(*history):
        told = [{"question": question, "answer": said} for question, said in history]
        return applies(weigher, labeller(), rule, "Can I claim the grant?", "", told)

    assert answer((student, "Yes")) == {"answer": "ask", "follow_up": renting}
    assert answer((student, "No"))["answer"] == "no"
    assert answer((student, "Yes"), (renting, "Yes"))["answer"] == "yes"


@pytest.fixture(scope="module")
def answer(weigher):
    def answer(rule, *answers):
        history = [{"question": asked, "answer": given} for asked, given in zip(ASKED, answers, strict=False)]
        return applies(weigher, labeller(), rule, "Can I restart the pump?", "", history)

    return answer


ASKED = ["Is the valve open?", "Is the casing cold?"]
ITEMS = "\n\n* the valve is open\n* the casing is cold"


@pytest.mark.parametrize(
    ("lead", "answers", "expected"),
    [
        ("You can restart the pump if all of these hold:", ["Yes", "Yes"], "yes"),
        ("You can restart the pump if all of these hold:", ["No"], "no"),
        ("You can restart the pump if any of these holds:", ["Yes"], "yes"),
        ("You can restart the pump if any of these holds:", ["No", "No"], "no"),
        ("You cannot restart the pump if any of these holds:", ["Yes"], "no"),
    ],
)
def test_a_listed_rule_is_read_with_its_logic_and_its_polarity(answer, lead, answers, expected):
    assert answer(lead + ITEMS, *answers) == {"answer": expected, "follow_up": None}


def test_a_rule_is_asked_about_one_item_at_a_time(answer):
    rule = "You can restart the pump if all of these hold:" + ITEMS
    assert [answer(rule)["follow_up"], answer(rule, "Yes")["follow_up"]] == ASKED


def test_an_empty_rule_is_an_error_but_a_bare_one_is_not(answer):
    with pytest.raises(ValueError, match="rule is empty"):
        answer(" ")
    assert {answer(rule)["answer"] for rule in ("#", "* :", "* .", "- ;", "Pumps")} == {"ask"}
