"""Rewrites the loose XML that ROS, pybullet and MuJoCo accept as well-formed XML, line for line.

Only tags and attributes are kept, which is all that URDF uses. No tag is added or closed, so a file that is
cut short or wrongly nested still fails to parse.
"""

import re

_NAME = rb"[^\s<>/=\"'!?]++"
_ATTRIBUTE = re.compile(rb"(%s)\s*+=\s*+(\"[^\"]*+\"|'[^']*+')" % _NAME)
_TOKEN = re.compile(
    rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<[?!][^<>]*+>?|[^<]++"
    rb"|(?P<end></%s\s*+>)|<(?P<name>%s)(?P<attributes>(?:\s*+%s)*+)\s*+(?P<empty>/?)>|(?P<broken><.*)"
    % (_NAME, _NAME, _ATTRIBUTE.pattern.replace(b"(", b"(?:")),
    re.DOTALL,
)
_ENCODING = re.compile(rb"<\?xml[^<>]*?( encoding\s*=\s*[\"'](?!utf-?16)[\w.-]+[\"'])", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_MODEL_TAGS = (b"link", b"joint", b"sim3d")


def tightened(data: bytes) -> bytes:
    """`data` without its comments, text and whatever trails its root, and with its tags spelled strictly."""
    encoding = _ENCODING.match(data)
    output = [b'<?xml version="1.0"%s?>' % (encoding[1] if encoding else b"")]
    depth, ended = 0, False
    for token in _TOKEN.finditer(data):
        if token["broken"] and not ended:
            return b"".join(output) + token[0]
        # A part of the model that stands after the root must fail to parse, and not be lost.
        if token["name"] and (not ended or token["name"] in _MODEL_TAGS):
            output.append(_start_tag(token))
            depth += not token["empty"]
        elif token["end"] and not ended:
            output.append(token[0].replace(b"\n", b""))
            depth -= 1
            ended = depth == 0
        output.append(b"\n" * token[0].count(b"\n"))
    return b"".join(output)


def _start_tag(token: re.Match[bytes]) -> bytes:
    attributes = [
        (name, _BARE_AMPERSAND.sub(b"&amp;", value).replace(b"<", b"&lt;").replace(b"\n", b" "))
        for name, value in _ATTRIBUTE.findall(token["attributes"])
        if not name.startswith(b"xmlns")
    ]
    names = [token["name"], *(name for name, _ in attributes)]
    prefixes = {name.partition(b":")[0] for name in names if b":" in name} - {b"xml"}
    attributes += [(b"xmlns:" + prefix, b'"urn:%s"' % prefix) for prefix in prefixes]
    return b"<%s%s%s>" % (token["name"], b"".join(b" %s=%s" % pair for pair in attributes), token["empty"])
