import multiprocessing

import pytest

from app.service.jobs.trainer_process import variables_of
from app.settings import Settings
from tests.support.page_profiles import encoder
from tests.support.small_bundles import invoices
from training.data.extraction import FileVariant
from training.errors import DataError
from training.fit.from_scratch import Plan


def test_trainer_reads_with_the_service_s_limits_and_number_of_processes(tmp_path, monkeypatch):
    service = Settings(max_pages=2, max_stream_mb=999, workers=1, separator_barcodes="a,b", api_key="key")
    for name, value in variables_of(service).items():
        monkeypatch.setenv(name, value)
    trainer = Settings()
    assert (trainer.limits, trainer.reading, trainer.api_key) == (service.limits, service.reading, None)

    files = [FileVariant(tmp_path / f"{pages}.pdf") for pages in (1, 2, 3)]
    for pages, file in enumerate(files, 1):
        file.path.write_bytes(invoices(pages))
    others = set(multiprocessing.active_children())
    extracted = Plan((), tmp_path, reading=trainer.reading, workers=trainer.workers).extractor(encoder())(files)
    assert [len(next(extracted).profiles) for _ in range(2)] == [1, 2]
    assert len(set(multiprocessing.active_children()) - others) == 1
    with pytest.raises(DataError, match="more than 2 pages"):
        next(extracted)
