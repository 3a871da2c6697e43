"""The frames of the serial protocol. The robot speaks only when it is asked.

A packet is a kind (1 byte), a request's id (3), which the reply repeats, an offset into the
document or message (2), data (0 to 181) and a CRC-16/GSM (2, high byte first). On the wire it is
`#`, the packet in base64 without padding, and a line feed, which is a comment to a REPL. An RP2
pads each line with zero bytes, for the reason that console.py gives.

A moving robot answers every request, but a message waits until its motors are off: commands.py
has those. Any fault on the wire is met by asking again.
"""

import struct

from ucbot.link import coding
from ucbot.viper import const

# Requests.
LIVE = const(1)  # answered as LIVE_LAYOUT says
STOP = const(2)  # which also cancels a start that is still waiting
BULLETIN = const(3)  # answered with JSON that was made between trials
MESSAGE_PART = const(4)
MESSAGE_END = const(5)
RESULT = const(6)  # answered with a message's answer, from the offset on
MARK = const(7)  # answered with the robot's mark, as 32 bits
# Replies.
MORE = const(16)  # part of a document
LAST = const(17)  # the end of one
PENDING = const(18)  # the message waits for the motors to stop
BUSY = const(19)  # another message does
UNKNOWN = const(20)  # no such message: send it again

HEADER_BYTES = const(6)
MAX_DATA_BYTES = const(181)  # makes a line of 254 bytes
MAX_LINE_BYTES = const(254)
MIN_INBOX_BYTES = const(1024)  # a longer message is preceded by "reserve", which makes room
MAX_MESSAGE_BYTES = const(10240)
# Of a packet with its checksum. Were it 0, a line cut before a last byte of 0 would pass.
_CRC_RESIDUE = const(0x1D0F)

# The mark is the id of the first MARK request since boot, plus one for each answer remembered.
# A message quotes it, so the robot can tell one that it may have obeyed and since forgotten.
# Its targets are absolute too, such as "until trial 400", so that it never acts twice.
REMEMBERED = const(8)
# The commands that may safely be obeyed twice, so that their answers need not be remembered.
HARMLESS = ("list", "read", "erase", "reserve", "carry_on", "stage", "trace", "heap")

# What LIVE answers: activity, latest trial, last trial of the run, arm (-1 for none), whether the
# target is seen, its x, y and size, and the revision of the bulletin.
LIVE_LAYOUT = "<BIIhBhhHH"
IDLE, PREPARING, COUNTING_DOWN, RUNNING, TESTING, WAITING = range(6)


class Frame:
    """The frame that was last decoded or is next to be encoded. Nothing here allocates."""

    def __init__(self) -> None:
        self.kind = self.request = self.offset = self.size = 0
        self.packet = bytearray(HEADER_BYTES + MAX_DATA_BYTES + 2)  # the data follows the header

    def encode(self, data: "bytes | bytearray", start: int, size: int, line: bytearray) -> int:
        """Write a frame with `size` bytes of `data` into `line`, and give its length."""
        packet = self.packet
        request = self.request
        end = HEADER_BYTES + size
        struct.pack_into(
            "<BHBH", packet, 0, self.kind, request & 0xFFFF, request >> 16, self.offset
        )
        coding.copy(data, start, packet, HEADER_BYTES, size)
        struct.pack_into(">H", packet, end, coding.crc16(packet, end) ^ 0xFFFF)
        end = coding.to_base64(packet, end + 2, line, 1)
        line[0], line[end] = 0x23, 0x0A
        return end + 1

    def decode(self, digits: "bytes | bytearray", length: int) -> bool:
        """Read what stood between `#` and the line's end. False if it is damaged."""
        packet = self.packet
        end = coding.from_base64(digits, length, packet) if length <= MAX_LINE_BYTES - 2 else -1
        if end < HEADER_BYTES + 2 or coding.crc16(packet, end) != _CRC_RESIDUE:
            return False
        self.kind = packet[0]
        self.size = end - HEADER_BYTES - 2
        self.request = packet[1] | packet[2] << 8 | packet[3] << 16
        self.offset = packet[4] | packet[5] << 8
        return True
