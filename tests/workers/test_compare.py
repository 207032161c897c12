import pytest

from fieldlore_workers.preview import Preview


@pytest.fixture(scope="module")
def relation():
    preview = Preview()

    def either_way(one, other):
        (found,) = {preview.compare(*pair)["relation"] for pair in ((one, other), (other, one))}
        return found

    return either_way


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Below 5 °C, use the winter mix.", "Above 25 °C, use the summer mix.", "different_conditions"),
        (
            "If the oil is below 40 °F, run the heater.",
            "If the oil is above 5 °C, never run the heater.",
            "different_conditions",
        ),
        ("If the oil is below 50 °F, run the heater.", "If the oil is above 5 °C, never run the heater.", "conflict"),
        ("If the disk is full, stop the backup.", "If the disk is not full, start the backup.", "different_conditions"),
        ("Never vent the tank unless it leaks.", "If it leaks, vent the tank.", "different_conditions"),
        ("Torque the flange bolts to 40 Nm.", "Torque the flange bolts to 60 Nm.", "conflict"),
        ("Vent the tank first.", "Never vent the tank first.", "conflict"),
        ("The supplier shall insure the goods.", "The supplier may insure the goods.", "conflict"),
        ("Never vent the tank.", "Never vent the tank unless it leaks.", "unresolved"),
        (
            "Never fail over while lag is above 60 seconds.",
            "Never fail over while lag is above 30 seconds.",
            "unresolved",
        ),
        ("Never vent the tank first.", "Do not vent the tank first.", "agreement"),
        ("Flush the filter for 120 seconds.", "Flush the filter for two minutes.", "agreement"),
        (
            "Back up the database before you upgrade it.",
            "Before an upgrade, take a backup of the database.",
            "agreement",
        ),
        ("Never vent the tank first.", "Greet each customer by name.", "unrelated"),
        ("Wear gloves when handling solvent.", "Wear goggles when handling solvent.", "unrelated"),
        ("严禁带电插拔模块。", "不得带电插拔模块。", "agreement"),
        ("水泵必须预热30分钟。", "水泵必须预热10分钟。", "conflict"),
        ("严禁带电插拔模块。", "工资应当按月支付给劳动者。", "unrelated"),
        ("", "", "unrelated"),
    ],
)
def test_two_statements_relate_alike_in_either_order(relation, one, other, expected):
    assert relation(one, other) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always copy the data from staging to production.", "Always copy the data from production to staging."),
        ("Always merge main into the release branch.", "Always merge the release branch into main."),
        ("If the pressure is above 5 bar, open the valve.", "If the pressure is above 5 bar, close the valve."),
        ("如果压力过高，必须打开阀门。", "如果压力过高，必须关闭阀门。"),
        ("必须把酸倒入水中。", "必须把水倒入酸中。"),
    ],
)
def test_opposite_actions_and_swapped_roles_are_flagged(relation, one, other):
    assert relation(one, other) in ("conflict", "unresolved")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Close the inlet before you open the drain.", "Open the drain before you close the inlet."),
        ("Restart pump 3 every night.", "Restart pump 4 every night."),
        ("Set the laser to 5 mW.", "Set the laser to 5 MW."),
        ("Open the bypass valve.", "Close the bypass valve."),
        ("Send invoices to Acme.", "Send invoices to Apex."),
        ("Call the lead if the pump stops.", "Call the lead unless the pump stops."),
        (
            "Stop the line if the belt slips and the alarm sounds.",
            "Stop the line if the belt slips or the alarm sounds.",
        ),
        ("NodeDown: Check the logs of the pod.", "PodCrashing: Check the logs of the pod."),
    ],
)
def test_look_alikes_are_never_merged(relation, one, other):
    assert relation(one, other) != "agreement"
