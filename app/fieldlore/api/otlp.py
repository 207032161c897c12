"""OTLP over HTTP, in protobuf or JSON. Only graders' results are kept; other telemetry is passed over."""

import asyncio
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs_service
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as trace_service

from fieldlore.api.scores import admit
from fieldlore.api.shapes import Receipt
from fieldlore.api.system import Actor, Sys, System
from fieldlore.limits import BODY_BYTES
from fieldlore.scores.otlp import scores_in_logs, scores_in_traces

router = APIRouter(tags=["OpenTelemetry"])


@router.post("/logs")
async def logs(system: Sys, actor: Actor, request: Request) -> Response:
    receipt = await _admit(system, actor, request, logs_service.ExportLogsServiceRequest(), scores_in_logs)
    return _reply(request, logs_service.ExportLogsServiceResponse(), "rejected_log_records", receipt)


@router.post("/traces")
async def traces(system: Sys, actor: Actor, request: Request) -> Response:
    receipt = await _admit(system, actor, request, trace_service.ExportTraceServiceRequest(), scores_in_traces)
    return _reply(request, trace_service.ExportTraceServiceResponse(), "rejected_spans", receipt)


async def _admit(
    system: System, actor: str, request: Request, export: Any, scores: Callable[[Any], Iterator[object]]
) -> Receipt:
    await asyncio.to_thread(_parse, request, await request.body(), export)
    return await admit(system, actor, enumerate(scores(export), 1), wait=False)


def _parse(request: Request, body: bytes, export: Any) -> None:
    try:
        if request.headers.get("content-encoding") in ("gzip", "deflate"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, BODY_BYTES + 1)
        if len(body) > BODY_BYTES:
            raise HTTPException(413, f"unpacked, the export is over {BODY_BYTES // 10**6} MB: send smaller batches")
        if _speaks_json(request):
            json_format.Parse(body, export, ignore_unknown_fields=True)
        else:
            export.ParseFromString(body)
    except zlib.error, json_format.ParseError, DecodeError, UnicodeDecodeError:
        raise HTTPException(400, "the body is not an OTLP export in the stated Content-Type and encoding") from None


def _reply(request: Request, reply: Any, counter: str, receipt: Receipt) -> Response:
    if receipt["refused"]:
        setattr(reply.partial_success, counter, receipt["refused"])
        reasons = (f"result {each['row']}: {each['reason']}" for each in receipt["refusals"][:20])
        reply.partial_success.error_message = "; ".join(reasons)
    if _speaks_json(request):
        return Response(json_format.MessageToJson(reply), media_type="application/json")
    return Response(reply.SerializeToString(), media_type="application/x-protobuf")


def _speaks_json(request: Request) -> bool:
    return request.headers.get("content-type", "").startswith("application/json")
