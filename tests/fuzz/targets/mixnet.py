"""The mix-net's files: byte trees, parameters, keys, lists, messages, shares and whole records."""

import tomli_w

from selftrust.apps.mix.group_choice import choose_group
from selftrust.apps.mix.message_file import scan_messages
from selftrust.apps.mix.published_messages import check_messages
from selftrust.errors import InputError, UsageError, VerificationError
from selftrust.groups import get_group
from selftrust.net.documents import Format, decode_text, parse_toml
from selftrust.protocols import mixnet
from selftrust.protocols.mixnet import key_folder, layout
from selftrust.protocols.mixnet.bytetree import Codec, TreeReader, leaf, node
from selftrust.protocols.mixnet.descriptions import describe
from selftrust.protocols.mixnet.folder import Folder
from selftrust.protocols.mixnet.formats.names import is_raw
from selftrust.protocols.mixnet.info import info_xml, make_parameters, parse_info
from selftrust.protocols.mixnet.resuming.journal import journal_in
from tests.fuzz.oracle import target
from tests.fuzz.rig import EXAMPLES, canonical, copy_of, files_in, in_file, replacing, stable
from tests.protocols.mixnet.records import Dealer, small_group
from tests.protocols.mixnet.secret_key import SecretKey

DH_PARAMETERS = b"""-----BEGIN DH PARAMETERS-----
MAcCAgf3AgEC
-----END DH PARAMETERS-----
"""


def keys_and_formats():
    yield SecretKey(small_group()).public, ("raw", "native", "json")
    yield SecretKey("P-256", 2).public, ("raw", "native", "seqjson")


@target(runs=300)
def byte_trees(folder):
    for group in (get_group("P-256"), small_group()):
        codec = Codec(group)

        def decode(data, codec=codec):
            reader = TreeReader("tree", data)
            reader.node(4)
            parts = reader.leaf(), reader.flags(2), reader.elements(codec), reader.scalars(codec, 2)
            reader.end()
            return parts

        def encode(parts, codec=codec):
            text, flags, elements, scalars = parts
            return node(leaf(text), leaf(flags), codec.elements(elements), codec.scalars(scalars))

        scalars = group.scalars([0, -1])
        yield canonical(encode((b"text", b"\0\1", group.g**scalars, scalars)), decode, encode)


@target(runs=200)
def protocol_info(folder):
    for group in (get_group("P-256"), small_group()):
        seed = info_xml(make_parameters(group, sid="Fuzz", parties=1, threshold=1))
        yield stable(seed, lambda data: parse_info("protInfo.xml", data), info_xml)


@target((InputError, UsageError))
def group_choices(folder):
    parse = in_file(folder / "group", lambda path: choose_group(str(path)))
    for seed in (describe(small_group()).encode(), b"00:00:07:f7\n", DH_PARAMETERS):
        yield seed, parse


@target(runs=300)
def public_keys(folder):
    load = in_file(folder / "key", mixnet.load_public_key)
    for key, formats in keys_and_formats():
        for format in formats:
            seed = mixnet.dump_public_key(key, format)
            yield stable(seed, load, lambda key: mixnet.dump_public_key(key, "raw"))
    record = copy_of("protocols/mixnet/stored/record", folder)
    yield replacing(record / layout.KEY, lambda *_: mixnet.load_public_key(record))


@target(runs=250)
def lists(folder):
    for key, formats in keys_and_formats():
        plaintexts = mixnet.encode_messages(key, ["ay", "no"], width=2)
        kinds = [
            (key.encrypt(plaintexts), mixnet.load_ciphertexts, mixnet.dump_ciphertexts, formats),
            (plaintexts, mixnet.load_plaintexts, mixnet.dump_plaintexts, formats[::2]),
        ]
        for rows, load, dump, possible in kinds:

            def parse(data, key=key, load=load, dump=dump):
                found = in_file(folder / "list", lambda path: load(path, key))(data)
                assert not is_raw(data) or dump(found, "raw") == data, "it has a second encoding"
                dump(found, "native")

            for format in possible:
                yield dump(rows, format), parse


@target(runs=200)
def message_files(folder):
    def parse(data):
        for message in in_file(folder / "messages.txt", scan_messages)(data):
            assert "\n" not in message.decode()

    text = (EXAMPLES / "messages.txt").read_text()
    yield text.encode(), parse
    yield text.replace("\n", "\r\n").encode("utf-16"), parse


def record_cases(record):
    """Each file in turn. A text may be spelt another way, but must say the same."""

    def facts():
        found = mixnet.verify(record, allow_weak=True)
        check_messages(Folder.find(record), found)
        setting = found.setting
        return setting.parameters.sid, setting.auxsid, setting.width, bytes(found.ciphertexts.tree)

    proved = facts()
    for path in files_in(record):

        def check(data, seed, is_tree=path.suffix in (".bt", ".raw")):
            assert facts() == proved, "it accepts a record that says something else"
            assert data == seed or not is_tree, "it accepts a changed proof"

        yield replacing(path, check)


@target((VerificationError, UsageError), runs=60)
def mix_records(folder):
    dealer = Dealer.of(parties=2, width=2)
    record = dealer.mix(dealer.setting.key.encrypt(dealer.plaintexts(2)))
    record.save(folder / "record")
    for name, format in (("txt", "native"), ("raw", "raw")):
        data = mixnet.dump_plaintexts(record.plaintexts, format)
        (folder / "record" / f"plaintexts.{name}").write_bytes(data)
    yield from record_cases(folder / "record")


@target((VerificationError, UsageError), runs=30)
def precomputed_records(folder):
    yield from record_cases(copy_of("protocols/mixnet/stored/record", folder))


def with_checksum(data):
    """As the key's own folder would have written it, if it is TOML at all."""
    try:
        table = parse_toml(decode_text(data))
    except (InputError, ValueError, RecursionError):
        return data
    if type(width := table.get("width")) is int and 64 < width < 2**31:
        table["width"] = 64  # The owner may ask for such a width, and it costs what it must.
    rest = {k: v for k, v in table.items() if k not in ("format", "version", "checksum")}
    checksum = key_folder._checksum(Format(str(table.get("format")), 1), rest)
    return tomli_w.dumps(table | {"checksum": checksum}).encode()


@target((InputError, UsageError), runs=50)
def key_shares(folder):
    home = copy_of("protocols/mixnet/stored/1", folder)

    def check(data, seed):
        key = mixnet.KeyShare.load(home, "vote")
        repr(key), repr(mixnet.Precomputation.load(key))

    for path in files_in(home):
        seed, parse = replacing(path, check)
        yield seed, lambda data, parse=parse: parse(with_checksum(data))


@target((InputError, UsageError), runs=60)
def workspaces(folder):
    """A step that is not as it was kept is not found."""
    key = mixnet.KeyShare.load(copy_of("protocols/mixnet/stored/1", folder), "vote")
    with journal_in(folder / "work", key) as journal:
        journal.keep("step", b"context", {"List": b"rows"}, "remark")

    def check(data, seed):
        with journal_in(folder / "work", key) as journal:
            kept = journal.find("step", b"context")
        if kept is None:
            assert data != seed, "it misses a whole step"
            raise InputError("the step is done again")
        assert (kept.remark, bytes(kept.files["List"])) == ("remark", b"rows")

    return [replacing(path, check) for path in files_in(folder / "work")]
