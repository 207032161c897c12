"""Sentences, each with a rewording that keeps its meaning (model-labelled)."""

from fieldlore_schemas.passages import Block, Passage, Proposal, Quotation
from fieldlore_workers.extract import cues
from fieldlore_workers.operators import refusal_of

PAIRS = """
Never vent the tank first. | Do not vent the tank first.
Wait half a minute before you reopen the valve. | Wait 30 seconds before reopening the valve.
If the disk is full, rotate the logs. | Rotate the logs when the disk is full.
Don't restart the primary unless the replica is current. | Unless the replica is current, never restart the primary.
You must wear gloves when handling solvent. | Wear gloves when handling solvent.
Never leave the kiln unattended. | The kiln must not be left unattended.
Smoking in the paint shop is forbidden. | Do not smoke in the paint shop.
Keep the load at most 200 kg. | Keep the load at no more than 200 kg.
Below 5 °C, use the winter mix. | Use the winter mix below 5 degrees Celsius.
Retry up to three times. | Retry at most 3 times.
Let the glue cure for 24 hours or more. | Let the glue cure for at least 24 hours.
Torque the flange bolts to 40 Nm. | Tighten the flange bolts to 40 Nm.
Make sure you back up the database prior to the upgrade. | Back up the database before the upgrade.
Avoid deploying on Fridays. | Do not deploy on Fridays.
You should label every sample. | Label every sample.
You may skip the rinse if the tray is new. | If the tray is new, you can skip the rinse.
Page the lead when errors exceed 5%. | When errors are above 5 percent, page the lead.
Drain the line, except when it holds glycol. | Drain the line unless it holds glycol.
Hold the oven between 180 and 200 °C. | Keep the oven between 180 °C and 200 °C.
Renew the permit every 12 months. | Renew the permit every twelve months.
Refunds over $1,000 need a second signature. | Refunds of more than $1000 need a second signature.
Open the hatch only after the fan has stopped. | Only open the hatch after the fan has stopped.
Always check the oil before starting the engine. | Before starting the engine, check the oil.
You shouldn't share the root password. | The root password should not be shared.
Staff have to sign the log. | Staff must sign the log.
Flush the filter for 120 seconds. | Flush the filter for two minutes.
Do not exceed 6 bar in the feed line. | Never exceed 6 bar in the feed line.
Once the alarm clears, reset the counter. | Reset the counter after the alarm clears.
Please remember to lock the cage at night. | Lock the cage at night.
Never enter the pit without a harness. | Do not enter the pit without a harness.
Reply within an hour. | Reply within 60 minutes.
Cut the cable to 1.5 m. | Cut the cable to 150 cm.
When the queue is not empty, delay the restart. | Delay the restart if the queue isn't empty.
We recommend testing the backup monthly. | You should test the backup monthly.
Do not forget to close the drain. | Close the drain.
严禁带电插拔模块。 | 不得带电插拔模块。
如果油温超过九十摄氏度，必须停机。 | 油温高于90℃时，必须停机。
等待半小时再启动水泵。 | 等待30分钟再启动水泵。
不要重启主库，除非从库已经同步。 | 除非从库已经同步，切勿重启主库。
操作人员必须佩戴护目镜。 | 操作人员务必佩戴护目镜。
"""
FAITHFUL = [tuple(line.split(" | ")) for line in PAIRS.strip().splitlines()]


def refusal_for(source, statement, quote=None, **fields):
    """What the operators say of a statement that cites `quote`, by default all of a one-paragraph record."""
    quote = quote or source
    evidence = (Quotation(source.index(quote), source.index(quote) + len(quote), quote, "line 1"),)
    conditions = {"when": (), "unless": tuple(cues.unless(statement)), "evidence": evidence}
    passage = Passage(0, source, (Block(0, len(source), "paragraph", "line 1"),))
    return refusal_of(Proposal("rule", statement, "", **conditions | fields), passage)
