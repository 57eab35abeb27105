"use strict";
const byId = (id) => document.getElementById(id);
const glossary = JSON.parse(byId("glossary").textContent);
const words = new Map(glossary.words); // each with its senses and its parts
const useOf = new WeakMap(); // each word's element, to [text, senses to show, their order...]
let chosen = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function rankedSenses([text, , ...order]) {
  const [senses] = words.get(text);
  return [...order.map((i) => senses[i]), ...senses.filter((_, i) => !order.includes(i))];
}

function makeWord(use) {
  const word = element("span", use[0]);
  word.className = "word";
  // A name that the dictionary lacks is read by its parts.
  const read = (own) => rankedSenses(own)[0]?.[0] ?? words.get(own[0])[1].map((part) => read([part])).join("");
  word.dataset.pinyin = read(use).replaceAll(" ", "");
  useOf.set(word, use);
  return word;
}

function addWords(paragraph) {
  if (!paragraph.dataset.w) return;
  const text = paragraph.textContent, pieces = new DocumentFragment();
  let done = 0;
  for (const number of paragraph.dataset.w.split(" ")) {
    const use = glossary.uses[number], start = text.indexOf(use[0], done);
    pieces.append(text.slice(done, start), makeWord(use));
    done = start + use[0].length;
  }
  paragraph.replaceChildren(pieces, text.slice(done));
  paragraph.dataset.w = "";
}

function choose(word, everySense = false) {
  chosen?.classList.remove("chosen");
  chosen = word;
  byId("card").hidden = !word;
  if (!word) return;
  const use = useOf.get(word), senses = rankedSenses(use), shown = everySense ? senses.length : use[1];
  const items = senses.slice(0, shown).map(([pinyin, meaning]) => element("li", element("b", pinyin), meaning));
  byId("word").textContent = use[0];
  byId("senses").replaceChildren(...(items.length ? items : ["Not in the dictionary."]));
  byId("others").hidden = senses.length <= shown;
  byId("split").hidden = !words.get(use[0])[1].length;
  word.classList.add("chosen");
  word.scrollIntoView({ block: "nearest" });
}

function split() {
  const parts = words.get(useOf.get(chosen)[0])[1].map((part) => makeWord([part, 3]));
  if (!parts.length) return;
  chosen.replaceWith(...parts);
  choose(parts[0]);
}

const paragraphs = [...document.querySelectorAll("main p")];

function move(step) {
  if (!chosen) {
    const top = document.querySelector("header").offsetHeight;
    const section = [...document.querySelectorAll("section")].find((s) => s.getBoundingClientRect().bottom > top);
    const first = [...section.children].find((p) => p.getBoundingClientRect().bottom > top);
    return enter(paragraphs.indexOf(first ?? section.lastElementChild), 1);
  }
  const next = step > 0 ? chosen.nextElementSibling : chosen.previousElementSibling;
  next ? choose(next) : enter(paragraphs.indexOf(chosen.parentNode) + step, step);
}

function enter(place, step) {
  for (; paragraphs[place]; place += step) {
    addWords(paragraphs[place]);
    const word = step > 0 ? paragraphs[place].firstElementChild : paragraphs[place].lastElementChild;
    if (word) return choose(word);
  }
}

function addSwitch(name, byDefault) {
  const set = (on) => {
    document.documentElement.classList.toggle(name, on);
    byId(name).setAttribute("aria-pressed", on);
  };
  set(byDefault);
  byId(name).onclick = () => set(byId(name).getAttribute("aria-pressed") !== "true");
}

const nearing = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => addWords(entry.target)),
  { rootMargin: "100%" },
);
paragraphs.forEach((paragraph) => nearing.observe(paragraph));

const keys = new Map([
  ["ArrowRight", () => move(1)],
  ["ArrowLeft", () => move(-1)],
  ["Escape", () => choose(null)],
  ["s", () => chosen && split()],
  ["o", () => chosen && choose(chosen, true)],
]);
document.onkeydown = (event) => {
  if (!(event.ctrlKey || event.metaKey || event.altKey)) (keys.get(event.key) ?? keys.get(event.key.toLowerCase()))?.();
};
document.querySelector("main").onclick = (event) => choose(event.target.closest(".word"));
byId("contents").onclick = (event) => event.target.closest("a") && byId("contents").hidePopover();
byId("split").onclick = split;
byId("others").onclick = keys.get("o");
byId("close").onclick = keys.get("Escape");
addSwitch("pinyin", false);
addSwitch("dark", matchMedia("(prefers-color-scheme: dark)").matches);
