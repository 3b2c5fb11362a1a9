"""Replies that a browser saves as a file."""

from starlette.responses import Response


def receipt_download(receipt: str, subject_id: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="receipt-{subject_id}.jws"'}
    return Response(f"{receipt}\n", media_type="application/jose", headers=headers)
