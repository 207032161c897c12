"""The default extractor, loaded once for all tests."""

from functools import cache

from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.extract.page import page_of
from fieldlore_workers.extract.vetting import proposals_on

labeller = cache(Labeller)


def extract(passage):
    return proposals_on(page_of(passage, labeller()), labeller())
