// Answers a query from the index of catalog/portal/search_index.py, which has already weighted every word.
"use strict";
Catalog.matching = (() => {
  const { load, safeName } = Catalog;
  const FILTER = /(?:^|\s)(type|tag|layer):("[^"]*"|\S+)/gi;
  const LONGEST_QUERY = 12; // words
  let vocabulary;

  /** As catalog/dictionary/search.py splits text. */
  const words = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

  /** Edits from a to b, where swapping neighbours is one; anything over `limit` is reported as limit + 1. */
  function distance(a, b, limit) {
    if (Math.abs(a.length - b.length) > limit) return limit + 1;
    let [before, above] = [[], Array.from({ length: b.length + 1 }, (_, j) => j)];
    for (let i = 1; i <= a.length; i++) {
      const row = [i];
      for (let j = 1; j <= b.length; j++) {
        const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? before[j - 2] + 1 : Infinity;
        row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] !== b[j - 1]), swap);
      }
      if (Math.min(...row) > limit) return limit + 1;
      [before, above] = [above, row];
    }
    return Math.min(above[b.length], limit + 1);
  }

  /** The nearest words, or else words that start nearly the same. */
  function corrections(index, word) {
    if (word.length < 4 || /\d/.test(word)) return [];
    vocabulary ??= index.vocabulary.split(" ");
    for (const [limit, cut] of [[1], word.length > 6 && [2], word.length > 4 && [1, word.length]].filter(Boolean)) {
      const near = vocabulary.filter((known) => distance(word, cut ? known.slice(0, cut) : known, limit) <= limit);
      if (near.length) return near.sort((a, b) => a.length - b.length).slice(0, 8);
    }
    return [];
  }

  /** The terms that start as this one does, each with its [weight, documents] pairs. */
  async function termsNear(index, term) {
    const prefix = /^[\0-\x7f]+$/.test(term.slice(0, 2)) ? term.slice(0, 2) : `u${term.codePointAt(0) % 64}-`;
    return index.prefixes.includes(prefix) ? load(`search/terms/${safeName(prefix)}`) : {};
  }

  async function exactly(index, term, factor) {
    const terms = await termsNear(index, term);
    return Object.hasOwn(terms, term) ? [{ term, factor, postings: terms[term] }] : [];
  }

  /** What a typed word may mean: itself, its singular, what it begins, and failing those what it misspells. */
  async function readings(index, word) {
    const terms = await termsNear(index, word);
    const begun = Object.keys(terms).filter((term) => term.startsWith(word));
    const factor = (term) => (term === word ? 1 : term === `${word}s` ? 0.9 : 0.4 + (0.4 * word.length) / term.length);
    const found = begun.map((term) => ({ term, factor: factor(term), postings: terms[term] }));
    if (word.length > 3 && word.endsWith("s")) found.push(...(await exactly(index, word.slice(0, -1), 0.8)));
    if (found.length) return found;
    const corrected = await Promise.all(corrections(index, word).map((term) => exactly(index, term, 0.7)));
    return corrected.flat().map((reading) => ({ ...reading, isCorrection: true }));
  }

  /** Each document's best match for one word, and whether it is the document's own or only its table's. */
  function scoresOf(index, found, isOwn) {
    const scores = new Float32Array(index.boosts.length);
    for (const { factor, postings } of found) {
      for (const [weight, documents] of postings) {
        for (const number of documents) {
          scores[number] = Math.max(scores[number], weight * factor);
          if (weight > index.tableWeight) isOwn[number] = 1;
        }
      }
    }
    return scores;
  }

  /** The words together may be one name, or a table's name and then a column's. */
  async function wholeNames(index, meant) {
    if (meant.length < 2) return [];
    const joined = (from, to, factor) => exactly(index, meant.slice(from, to).join(""), factor);
    const whole = await joined(0, meant.length, 1);
    if (whole.length) return whole;
    const only = (found, keep) =>
      found.map((each) => ({ ...each, postings: each.postings.map(([weight, all]) => [weight, weight >= index.nameWeight ? all.filter(keep) : []]) }));
    const splits = meant.slice(1).map(async (_, at) => {
      const [tables, columns] = await Promise.all([joined(0, at + 1, 1), joined(at + 1, meant.length, 2)]);
      const namesATable = only(tables, (number) => number < index.nodes)[0]?.postings.some(([, nodes]) => nodes.length);
      return namesATable ? only(columns, (number) => number >= index.nodes) : [];
    });
    return (await Promise.all(splits)).flat();
  }

  function parse(query, chosen) {
    const filters = { ...chosen };
    for (const [, facet, value] of query.matchAll(FILTER)) filters[facet.toLowerCase()] = value.replaceAll('"', "").toLowerCase();
    return [words(query.replace(FILTER, " ")).slice(0, LONGEST_QUERY), Object.entries(filters).filter(([, value]) => value)];
  }

  async function membersOf(index, [facet, value]) {
    const members = index.filters[facet].includes(value) ? await load(`search/filters/${safeName(`${facet}-${value}`)}`) : [];
    return { facet, value, members: new Set(members) };
  }

  async function documentAt(index, number) {
    return (await load(`search/documents/${Math.floor(number / index.perShard)}`))[number % index.perShard];
  }

  async function nodeAt(index, number) {
    const [name, summary, id, kind, layer, stage, label] = await documentAt(index, number);
    return { name, summary, id, kind, layer, stage, label };
  }

  /** A column opens in the table that the query names or its filters allow, and otherwise where it is defined. */
  async function columnAt(index, number, filters, tableScore) {
    const [column, summary, places, type, tags] = await documentAt(index, number);
    const hasTag = (value) => tags.some((tag) => tag.toLowerCase() === value);
    const allows = (place) => filters.every(({ facet, value, members }) => facet === "type" || members.has(place) || (facet === "tag" && hasTag(value)));
    const allowed = places.filter(allows);
    if (!allowed.length) return null;
    const own = new Set(words(column));
    const best = allowed.reduce((a, b) => (tableScore(b, own) > tableScore(a, own) ? b : a));
    return { ...(await nodeAt(index, best)), column, summary, type, others: allowed.filter((place) => place !== best) };
  }

  /** {hits, total, terms, corrected}. Every word must match, but for those as common as "the". */
  async function search(query, chosen = {}, limit = 20) {
    const index = await load("search/index");
    const [typed, wanted] = parse(query, chosen);
    const [found, filters] = await Promise.all([
      Promise.all(typed.map((word) => readings(index, word))),
      Promise.all(wanted.map((filter) => membersOf(index, filter))),
    ]);
    if (!typed.length && !filters.length) return { hits: [], total: 0, terms: [] };
    const meant = typed.map((word, at) => (found[at][0]?.isCorrection ? found[at][0].term : word));
    const isOwn = new Uint8Array(index.boosts.length).fill(!typed.length);
    const byWord = found.map((each) => scoresOf(index, each, isOwn));
    const isOptional = (word) => index.stopWords.includes(word) && !typed.every((each) => index.stopWords.includes(each));
    const required = byWord.filter((_, at) => !isOptional(typed[at]));
    const whole = scoresOf(index, await wholeNames(index, meant), []);

    const ranked = [];
    for (let number = 0; number < isOwn.length; number++) {
      if (!isOwn[number] || !required.every((scores) => scores[number]) || !filters.every(({ members }) => members.has(number))) continue;
      ranked.push([byWord.reduce((sum, scores) => sum + scores[number], 1 + whole[number]) * index.boosts[number], number]);
    }
    ranked.sort((a, b) => b[0] - a[0]);

    const namesTable = (at, place, own) => byWord[at][place] > index.descriptionWeight && !isOptional(typed[at]) && !own.has(meant[at]);
    const tableScore = (place, own) => byWord.reduce((sum, scores, at) => sum + (namesTable(at, place, own) ? scores[place] : 0), 0);
    const hitAt = ([, number]) => (number < index.nodes ? nodeAt(index, number) : columnAt(index, number, filters, tableScore));
    const hits = (await Promise.all(ranked.slice(0, limit).map(hitAt))).filter(Boolean);
    // Once every result is shown, the other tables that have the same columns follow.
    const copies = ranked.length > limit ? [] : hits.flatMap((hit) => (hit.others ?? []).map((place) => [hit, place]));
    const total = ranked.length > limit ? ranked.length : hits.length + copies.length;
    const copyAt = async ([{ column, summary }, place]) => ({ ...(await nodeAt(index, place)), column, summary });
    hits.push(...(await Promise.all(copies.slice(0, limit - hits.length).map(copyAt))));
    const corrected = meant.some((word, at) => word !== typed[at]) ? meant.join(" ") : undefined;
    return { hits, total, terms: meant, corrected };
  }

  return { words, search };
})();
