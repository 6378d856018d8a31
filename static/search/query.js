// The grammar of a search. catalog/dictionary/search/query.py describes it and builds the same tree.
"use strict";
Catalog.search = {}; // this script comes first, where catalog/portal/indexes/search.py joins them
Catalog.search.query = (() => {
  const FACETS = ["type", "layer", "tag", "owner", "project"];
  const TOKEN = new RegExp(
    [
      /(?<NOT>(?<![^\s(])-(?=[^\s-]))/.source,
      `(?<field>${FACETS.join("|")}|name|description):(?=[^\\s)])`,
      /(?<phrase>"[^"]*"(?:~[0-9]{1,2})?)/.source,
      /(?<open>\()|(?<close>\))/.source,
      /\^(?<boost>[0-9]{0,6}\.?[0-9]{1,6})/.source,
      /(?<word>[^\s()^]+)/.source,
    ].join("|"),
    "gi",
  );
  const CLAUSE = new RegExp(
    `(?<![^\\s(])(?:-|NOT\\s+)?(?:${FACETS.join("|")}|name|description):(?:"[^"]*"|\\([^)]*\\)|[^\\s)?,]+)|` +
      /(?<!\S)-(?:"[^"]*"|[A-Za-z][A-Za-z0-9_.*]*(?![^\s?]))/.source,
    "g",
  );
  const OPERATORS = new Map(Object.entries({ AND: "AND", OR: "OR", NOT: "NOT", ANDNOT: "NOT" }));
  const FUZZY = /^(.+)~([0-9]?)(?:\/[0-9]+)?$/;

  const term = (kind, field, text, distance = 1) => ({ type: "term", kind, field, text, distance });

  function wordTerm(field, word) {
    if (/[*?]/.test(word)) return term("wildcard", field, word);
    const fuzzy = FUZZY.exec(word);
    return fuzzy ? term("fuzzy", field, fuzzy[1], Number(fuzzy[2] || 1)) : term("word", field, word);
  }

  /** {parts, isSentence} */
  function parse(text, { limits, stopWords, openers }) {
    if (Array.from(text).length > limits.characters) {
      throw new Error(`The query is over the limit of ${limits.characters.toLocaleString("en")} characters.`);
    }
    const prose = text.replace(CLAUSE, " ");
    if (!isSentence(prose, stopWords, openers)) {
      return { parts: partsOf(text.replace(/[? ]+$/, ""), limits), isSentence: false };
    }
    let [clauses, end] = ["", 0];
    for (const { 0: clause, index } of text.matchAll(CLAUSE)) {
      clauses += (text.slice(end, index).trim() === "OR" ? " OR " : " ") + clause;
      end = index + clause.length;
    }
    return { parts: [term("word", "anywhere", prose), ...partsOf(clauses, limits)], isSentence: true };
  }

  function isSentence(prose, stopWords, openers) {
    const chunks = prose.replace(/"[^"]*"/g, '""').match(/\S+/g) ?? [];
    if (chunks.length < 3) return false;
    if (openers.has(chunks[0].toLowerCase().split(/['\u2019,]/)[0])) return true;
    const common = chunks.filter((chunk) => stopWords.has(chunk.toLowerCase()) && !OPERATORS.has(chunk)).length;
    if (chunks.some((chunk) => OPERATORS.has(chunk) || /[A-Za-z_][*~^]|\*[A-Za-z_]/.test(chunk))) return common >= 3;
    return chunks.at(-1).endsWith("?") || (chunks.length > 3 && common > 0);
  }

  function partsOf(text, limits) {
    const tokens = Array.from(text.matchAll(TOKEN), (match) => {
      const [kind, text] = Object.entries(match.groups).find(([, group]) => group);
      return { kind: OPERATORS.get(match[0]) ?? kind, text };
    });
    const take = (kind) => (tokens[0]?.kind === kind ? tokens.shift().text : "");

    function query(field, depth) {
      if (depth > limits.depth) throw new Error(`The query nests more than ${limits.depth} brackets deep.`);
      const parts = [];
      while (tokens.length && !(depth && take("close"))) {
        const before = tokens.length;
        const part = joined("OR", () => joined("AND", () => operand(field, depth)));
        if (part) parts.push(part);
        else if (tokens.length === before) tokens.shift(); // a stray `)` or boost
      }
      return { type: "and", parts };
    }

    function joined(operator, next) {
      const parts = [next()];
      while (take(operator)) parts.push(next());
      const present = parts.filter(Boolean);
      return present.length > 1 ? { type: operator.toLowerCase(), parts: present } : present[0];
    }

    function operand(outerField, depth) {
      let [isNegated, field] = [false, outerField];
      while (take("NOT")) isNegated = !isNegated;
      while (tokens[0]?.kind === "field") field = take("field").toLowerCase();
      let part = atom(field, depth);
      if (!part) return null;
      const factor = take("boost");
      if (factor) part = { type: "boost", part, factor: Number(factor) };
      return isNegated ? { type: "not", part } : part;
    }

    function atom(field, depth) {
      if (take("open")) return query(field, depth + 1);
      const [, phrase, slop] = take("phrase").split('"');
      if (phrase !== undefined) return term("phrase", field, phrase, Number(slop.slice(1) || 1));
      const word = take("word");
      return word && wordTerm(field, word);
    }

    return query("anywhere", 0).parts;
  }

  /** Whether it holds only facets, such as `tag:a OR tag:b`. */
  const isFilter = (part) =>
    part.type === "term" ? FACETS.includes(part.field) : (part.parts ?? [part.part]).every(isFilter);

  return { FACETS, parse, term, isFilter };
})();
