import json
import os
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from transformers import BertConfig, BertModel, BertTokenizer, ElectraConfig, ElectraModel

import duanci
from duanci.cli.main import main
from duanci.dictionary.cedict import Dictionary
from duanci.export.checking import sample_sentences
from duanci.training.network import SpanHead

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")

SMALL_DICTIONARY = """\
研究 研究 [yan2 jiu1] /research/CL:項|项[xiang4]/
研究生 研究生 [yan2 jiu1 sheng1] /graduate student/
生命 生命 [sheng1 ming4] /life/
起源 起源 [qi3 yuan2] /origin; to originate/
才能 才能 [cai2 neng2] /talent/
進步 进步 [jin4 bu4] /progress/
練習 练习 [lian4 xi2] /to practise/
我們 我们 [wo3 men5] /we/
"""
GOLD = [
    "研究 生命 的 起源 。",
    "他 是 研究生 。",
    "她 很 有 才能 。",
    "多 练习 才 能 进步 。",
]
SENSE_DICTIONARY = """\
花 花 [hua1] /flower/to spend (money, time)/
還 还 [hai2] /still/
還 还 [huan2] /to pay back/
"""
SENSE_LABELS = """\
花\thua1\tflower\t这朵★花★很香。
花\thua1\tflower\t她爱看★花★。
花\thua1\tto spend (money, time)\t他很会★花★钱。
花\thua1\tto spend (money, time)\t我们★花★了时间。
"""


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DUANCI_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DUANCI_MODELS", str(tmp_path_factory.mktemp("models")))
        patch.setenv("ACCELERATE_MIXED_PRECISION", "no")
        patch.setenv("OMP_NUM_THREADS", "1")  # Two workers share the cores.
        torch.set_num_threads(1)
        yield


@pytest.fixture(scope="session")
def shared():
    if not (ROOT.parent / "shared" / "data").is_dir():
        unavailable("needs ../shared")
    return ROOT.parent / "shared"


@pytest.fixture(scope="session")
def cedict():
    return Dictionary()


@pytest.fixture(scope="session")
def zh(cedict):
    return duanci.load(dictionary=cedict)


@pytest.fixture(scope="session")
def reader(zh, cedict):
    return duanci.Reader(zh, cedict)


@pytest.fixture(scope="session")
def small_dictionary(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "cedict.txt"
    path.write_text(SMALL_DICTIONARY)
    return path


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny random ELECTRA, with the narrow embeddings of the small published one."""
    folder = tmp_path_factory.mktemp("encoder")
    tokens = ["[PAD]", *(f"[unused{i}]" for i in range(1, 100)), "[UNK]", "[CLS]", "[SEP]"]
    tokens += sorted(
        set("".join("".join(GOLD + sample_sentences()[:10] + [SENSE_LABELS, "★☆还"]).split()))
    )
    torch.manual_seed(0)
    sizes = {"embedding_size": 16, "hidden_size": 32, "intermediate_size": 64}
    config = ElectraConfig(
        vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    ElectraModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("".join(token + "\n" for token in tokens))
    return folder


@pytest.fixture(scope="session")
def published(encoder, tmp_path_factory):
    """A checkpoint in Wen Reader's layout."""
    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("published") / "final")
    torch.manual_seed(0)
    torch.save(SpanHead(32, 256).state_dict(), folder / "span_head.pt")
    return folder


@pytest.fixture(scope="session")
def sense_dictionary(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "cedict.txt"
    path.write_text(SENSE_DICTIONARY)
    return path


def write_recipe(folder, dictionary, distil="", **values):
    """Of a sense model."""
    values |= {"kind": "senses", "dictionary": str(dictionary), "encoder_rate": 3e-3, "dropout": 0}
    lines = [f"{key} = {json.dumps(value)}" for key, value in values.items()]
    (folder / "recipe.toml").write_text("\n".join([*lines, f"distil = {{{distil}}}"]))
    return folder / "recipe.toml"


@pytest.fixture(scope="session")
def sense_model(encoder, sense_dictionary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("senses")
    (folder / "gold.senses").write_text(SENSE_LABELS)
    (folder / "dev.senses").write_text("花\thua1\tto spend (money, time)\t不会★花★钱。")
    values = {"base": str(encoder), "examples": "./gold.senses", "dev": "./dev.senses"}
    recipe = write_recipe(folder, sense_dictionary, epochs=60, **values)
    assert main(["train", str(recipe), "-o", str(folder / "run")]) == 0
    return folder / "run/final"


@pytest.fixture(scope="session")
def published_senses(encoder, tmp_path_factory):
    """A tiny random BERT in the layout of Wen Reader's GTE checkpoint."""
    base, folder = tmp_path_factory.mktemp("bert"), tmp_path_factory.mktemp("gte") / "final"
    tokens = [*(encoder / "vocab.txt").read_text().split(), "[MASK]"]
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(base)
    BertTokenizer({token: i for i, token in enumerate(tokens)}).save_pretrained(base)
    parts = [modules.Transformer(str(base)), modules.Pooling(32, "cls"), modules.Normalize()]
    SentenceTransformer(modules=parts, device="cpu").save(str(folder), create_model_card=False)
    return folder


@pytest.fixture
def command(capfd):
    """Run the command in this process, and return what it printed."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        output, errors = capfd.readouterr()
        assert status == 0, errors
        return output

    return run


@pytest.fixture
def refusal(capfd):
    """Run a command that must fail, and return its one line of error."""

    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 1
        errors = capfd.readouterr().err.splitlines()
        assert [line for line in errors if line.startswith("duanci: ")] == errors[-1:]
        return errors[-1]

    return run


@contextmanager
def serving(files, headers=lambda body: {}):
    """A loopback server for a dictionary of paths to bytes or JSON, which may change.

    For a POST, the value is a function of the request's JSON.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(self.path.partition("?")[0])
            if self.command == "POST":
                body = body(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(404 if body is None else 200)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            for name, value in {"Content-Length": len(body), **headers(body)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_HEAD = do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
