"""The least of an LV2 host, for what lv2apply cannot do: send messages, vary the block size and keep the state."""

import struct
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    addressof,
    byref,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_size_t,
    cast,
    create_string_buffer,
    string_at,
)
from ctypes import c_uint32 as u32
from ctypes import c_void_p as ptr

import numpy as np

EXT = "http://lv2plug.in/ns/ext/"
Map = CFUNCTYPE(u32, ptr, c_char_p)
Send = CFUNCTYPE(c_int, ptr, u32, ptr)
Store = CFUNCTYPE(c_int, ptr, u32, c_char_p, c_size_t, u32, u32)
Retrieve = CFUNCTYPE(ptr, ptr, u32, POINTER(c_size_t), POINTER(u32), POINTER(u32))


def structure(**fields):
    return type("Structure", (Structure,), {"_fields_": list(fields.items())})


Descriptor = structure(
    uri=c_char_p,
    instantiate=CFUNCTYPE(ptr, ptr, c_double, c_char_p, ptr),
    connect=CFUNCTYPE(None, ptr, u32, ptr),
    activate=CFUNCTYPE(None, ptr),
    run=CFUNCTYPE(None, ptr, u32),
    deactivate=ptr,
    cleanup=CFUNCTYPE(None, ptr),
    extension=CFUNCTYPE(ptr, c_char_p),
)
Worker = structure(work=CFUNCTYPE(c_int, ptr, Send, ptr, u32, ptr), respond=Send)
State = structure(
    save=CFUNCTYPE(c_int, ptr, Store, ptr, u32, ptr), restore=CFUNCTYPE(c_int, ptr, Retrieve, ptr, u32, ptr)
)
Feature = structure(uri=c_char_p, data=ptr)


def atom(kind, body):
    return struct.pack("II", len(body), kind) + body + bytes(-len(body) % 8)


class Host:
    """For a plug-in whose ports are audio in, audio out, one control and messages. Its worker runs between blocks."""

    def __init__(self, library):
        self.uris, self.jobs, self.events = [None], [], b""
        self.services = {
            "urid#map": structure(handle=ptr, call=Map)(None, Map(lambda _, uri: self.urid(uri.decode()))),
            "worker#schedule": structure(handle=ptr, call=Send)(None, self.collector(self.jobs)),
        }
        features = [Feature((EXT + name).encode(), addressof(data)) for name, data in self.services.items()]
        library.lv2_descriptor.restype = POINTER(Descriptor)
        self.plugin = library.lv2_descriptor(0).contents
        self.instance = self.plugin.instantiate(byref(self.plugin), 48000, b"", (ptr * 3)(*map(addressof, features)))
        self.control = c_float(0)
        self.plugin.connect(self.instance, 2, byref(self.control))
        self.plugin.activate(self.instance)

    @staticmethod
    def collector(messages):
        return Send(lambda _, size, data: messages.append(string_at(data, size)) or 0)

    def urid(self, uri):
        if uri not in self.uris:
            self.uris.append(uri)
        return self.uris.index(uri)

    def interface(self, name, kind):
        return cast(self.plugin.extension((EXT + name).encode()), POINTER(kind)).contents

    def send_path(self, parameter, path):
        values = {
            "patch#property": atom(self.urid(EXT + "atom#URID"), struct.pack("I", self.urid(parameter))),
            "patch#value": atom(self.urid(EXT + "atom#Path"), f"{path}\0".encode()),
        }
        body = b"".join(struct.pack("II", self.urid(EXT + key), 0) + value for key, value in values.items())
        message = atom(self.urid(EXT + "atom#Object"), struct.pack("II", 0, self.urid(EXT + "patch#Set")) + body)
        self.events += bytes(8) + message

    def run(self, samples):
        block = np.array(samples, np.float32)
        sequence = create_string_buffer(atom(self.urid(EXT + "atom#Sequence"), bytes(8) + self.events))
        self.events = b""
        for port, address in [(0, block.ctypes.data), (1, block.ctypes.data), (3, addressof(sequence))]:
            self.plugin.connect(self.instance, port, address)
        self.plugin.run(self.instance, len(block))
        worker = self.interface("worker#interface", Worker)
        while self.jobs:
            job, responses = self.jobs.pop(0), []
            worker.work(self.instance, self.collector(responses), None, len(job), job)
            for response in responses:
                worker.respond(self.instance, len(response), response)
        return block

    def save(self):
        saved = {}
        store = Store(lambda _, key, value, *rest: saved.update({self.uris[key]: value.decode()}) or 0)
        self.interface("state#interface", State).save(self.instance, store, None, 0, (ptr * 1)())
        return saved

    def restore(self, paths):
        texts = {self.urid(key): create_string_buffer(path.encode()) for key, path in paths.items()}

        def retrieve(_, key, size, kind, flags):
            if key not in texts:
                return None
            size[0], kind[0], flags[0] = len(texts[key]), self.urid(EXT + "atom#Path"), 0
            return addressof(texts[key])

        state = self.interface("state#interface", State)
        assert state.restore(self.instance, Retrieve(retrieve), None, 0, (ptr * 1)()) == 0

    def close(self):
        self.plugin.cleanup(self.instance)
