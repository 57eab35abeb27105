"""The reading page, in headless Chromium, at a phone's size."""

import shutil

import pytest
from conftest import unavailable
from playwright.sync_api import expect, sync_playwright

from duanci.cli.main import main

LINES = [
    "第一章 <img src=x onerror=document.title=1>",
    "👍🏽他花五块钱买了一朵花。</script><script>document.title=1</script> &amp; $data",
    *["我们喜欢音乐。"] * 80,
    "第二章 尾",
    "他很有才能。",
]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        unavailable("needs chromium")
    folder = tmp_path_factory.mktemp("page")
    (folder / "书.txt").write_text("\n".join(LINES))
    assert main(["annotate", str(folder / "书.txt"), "-o", str(folder / "page.html")]) == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser, (folder / "page.html").as_uri()


@pytest.fixture
def page(opened):
    browser, address = opened
    page, faults = browser.new_page(viewport={"width": 375, "height": 667}, has_touch=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == address or faults.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not faults


def test_the_text_is_the_books_and_none_of_it_runs(page):
    page.click("#pinyin")
    expect(page.locator(".word", has_text="喜欢").first).to_have_attribute("data-pinyin", "xǐhuan")
    assert page.locator("main p").all_text_contents() == LINES
    assert page.title() == "书"
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_tap_shows_the_meaning_in_its_sentence(page):
    senses = page.locator("#senses li")
    for place, meaning in enumerate(("to spend", "flower")):
        page.locator(".word", has_text="花").nth(place).tap()
        expect(senses.first).to_contain_text(meaning)
    page.click("#others")
    assert senses.count() > 4


def test_keys_move_split_and_close(page):
    page.locator(".word", has_text="我们").first.click()
    for key, word in (
        ("ArrowRight", "喜欢"),
        ("s", "喜"),
        ("ArrowRight", "欢"),
        ("ArrowLeft", "喜"),
    ):
        page.keyboard.press(key)
        expect(page.locator("#word")).to_have_text(word)
    page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#card")).to_be_visible()


def test_the_contents_and_the_dark_mode(page):
    page.click("#show-contents")
    page.click("nav a >> text=第二章")
    expect(page.locator(".word", has_text="才能")).to_be_in_viewport()
    page.click("#dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 27)")
