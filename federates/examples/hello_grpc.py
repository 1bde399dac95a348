"""hello.py again, with nothing of LRD but gateway.proto and the credential.

Beside it, run: protoc -I PROTO_FOLDER --python_out=. gateway.proto
"""

import os
import queue
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import grpc
from gateway_pb2 import Answer, Answers, Call, Calls, Value


class Stream:
    """Gathers calls, and sends them together with the next one that waits."""

    def __init__(self, on_message: Callable[[Answer.Message], object]) -> None:
        pem = (
            Path(os.getenv("LRD_CREDENTIAL", "~/.config/lrd/credential")).expanduser().read_bytes()
        )
        self.channel = grpc.secure_channel(
            os.getenv("LRD_SERVICES", "127.0.0.1:7420").split(",")[0],
            grpc.ssl_channel_credentials(pem, pem, pem),
            [
                ("grpc.ssl_target_name_override", "lrd"),
                ("grpc.max_receive_message_length", -1),
                ("grpc.enable_http_proxy", 0),
            ],
        )
        attend = self.channel.stream_stream(
            "/lrd.v1.Gateway/Attend", Calls.SerializeToString, Answers.FromString
        )
        self.outbox: queue.SimpleQueue[Calls | None] = queue.SimpleQueue()
        batches = attend(iter(self.outbox.get, None))
        self.answers: Iterator[Answer] = (answer for batch in batches for answer in batch.answers)
        self.on_message = on_message
        # For news of ownership, and requests to save and restore.
        self.on_other: Callable[[Answer], object] = print
        self.calls: list[Call] = []
        self.seat = Answer.Seat()

    def add(self, call: Call) -> None:
        """If this call fails, a later wait() raises grpc.RpcError."""
        self.calls.append(call)

    def flush(self) -> None:
        """Sends the calls so far."""
        self.outbox.put(Calls(calls=self.calls))
        self.calls = []

    def wait(self, call: Call) -> Answer.Done:
        """Makes a call that is answered, and passes on the messages that come first."""
        self.add(call)
        self.flush()
        for answer in self.answers:
            match answer.WhichOneof("answer"):
                case "message":
                    self.on_message(answer.message)
                case "done":
                    if call.HasField("resign") and not answer.done.code:
                        self.close()
                    return answer.done
                case "seat":
                    self.seat = answer.seat
                case "log":
                    print(answer.log, file=sys.stderr)
                case _:
                    self.on_other(answer)
        raise EOFError("the gateway ended the stream")

    def close(self) -> None:
        """Reads the stream to its end. With one still open, grpcio can hang as Python exits."""
        self.outbox.put(None)
        for answer in self.answers:
            self.on_other(answer)
        self.channel.close()

    def join(self, step_ns: int) -> None:
        """Takes the seat that the launcher has named."""
        name, federation = os.getenv("LRD_NAME", "grpc"), os.getenv("LRD_FEDERATION")
        self.wait(Call(join=Call.Join(name=name, federation=federation, step_ns=step_ns)))


def show(message: Answer.Message) -> None:
    if message.kind != Answer.Message.KIND_REMOVE:
        print(f"{message.sender} is at {message.values[0].number:g} m")


def main() -> None:
    stream = Stream(show)
    stream.join(step_ns=1_000_000_000)
    speed = float(stream.seat.parameters["speed"])
    stream.add(Call(publish=Call.Publish(class_name="Car")))
    car = Call.Register(class_name="Car", object_name="car", values=[Value(name="x", number=0)])
    stream.add(Call(register_object=car))
    stream.add(Call(subscribe="Car"))
    while (done := stream.wait(Call(step=Call.Nothing()))).reached:
        x = Value(name="x", number=speed * (done.now_ns / 1e9 + 1))
        stream.add(Call(update=Call.Update(object_name="car", values=[x])))
    stream.add(Call(report=Value(name="distance", number=speed * done.now_ns / 1e9)))
    stream.wait(Call(resign=Call.Nothing()))


if __name__ == "__main__":
    main()
