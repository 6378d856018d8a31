// From a query to a page of hits, as in catalog/dictionary/search/results.py.
"use strict";
Catalog.search.find = (() => {
  const { query, terms, loadIndex, Matcher, TableRanking } = Catalog.search;
  const AHEAD_OF_TABLES = 2;
  const PARTIAL_FROM = 3;
  const MOST_COLUMNS = 4;

  function specific(whole, { words, minorWords }) {
    const isAllFound = words.every((word) => word.scores.size);
    const hasMinor = (number) => minorWords.some((word) => word.scores.has(number));
    return whole.filter((number) => isAllFound && (words.length > 1 || hasMinor(number)));
  }

  /** Which of the documents that have every word to keep, and the tables to list after them. */
  function combined(whole, tables, matcher, isSentence) {
    const { index, allowed, words } = matcher;
    const isAllowed = (number) => !allowed || allowed.has(number);
    let [kept, byTable] = [whole, allowed ? tables.scores().filter(isAllowed) : tables.scores()];
    if (isSentence && byTable.size) {
      const ahead = specific(whole, matcher).best(AHEAD_OF_TABLES, index.boosts);
      kept = whole.filter((number) => ahead.includes(number));
    } else if (whole.size && words.length < PARTIAL_FROM) {
      byTable = byTable.filter((table) => tables.hasAll(table));
    } else if (!whole.size && !byTable.size) {
      kept = index.noScores();
      for (const { scores } of words) scores.each((number, score) => isAllowed(number) && kept.add(number, score));
    }
    const isListedTwice = kept.keys().some((number) => byTable.has(number));
    return [kept, isListedTwice ? byTable.filter((table) => !kept.has(table)) : byTable];
  }

  const inTable = async (index, { column, summary }, place) => ({ ...(await index.document(place)), column, summary });

  /** A column opens in a table that passes the filters: the one that the query names, or else that defines it. */
  async function hitAt(index, number, matcher) {
    const hit = await index.document(number);
    const isNamed = (scores, place) => scores.get(place) > index.weights.description;
    const lacks = ({ scores }) => !scores.has(number) && !hit.places?.some((place) => isNamed(scores, place));
    hit.missed = matcher.requiredWords.filter(lacks).map((word) => word.typed);
    if (!hit.places) return { ...hit, others: [] };
    let { places } = hit;
    for (const { part, passing } of matcher.filters) {
      const allowed = places.filter((place) => passing.has(place));
      if (allowed.length && !matcher.isOwnTag(part, hit.tags)) places = allowed;
    }
    const own = terms.words(hit.column);
    const forTables = matcher.words.filter(
      (word) => !own.some((each) => each.startsWith(word.text) || word.terms.includes(each)),
    );
    const naming = (place) =>
      forTables.reduce((sum, { scores }) => sum + (isNamed(scores, place) ? scores.get(place) : 0), 0);
    const best = places.reduce((a, b) => (naming(b) > naming(a) ? b : a));
    const shown = best === hit.places[0] ? hit : await inTable(index, hit, best);
    return { ...shown, missed: hit.missed, others: places.filter((place) => place !== best) };
  }

  async function tableHit(index, table, tables) {
    const leader = tables.relatedTo.get(table);
    const [hit, joined] = await Promise.all([index.document(table), leader === undefined || index.document(leader)]);
    const columns = [...new Set(tables.columns(table).map(tables.tables.columnName))].slice(0, MOST_COLUMNS);
    return {
      ...hit,
      others: [],
      missed: tables.missed(table).map((word) => word.typed),
      columns,
      relatedTo: joined.name,
    };
  }

  /** {hits, total, highlights, corrections, missed}. `chosen` holds the values of the dialog's filters, by facet. */
  return async (text, chosen = {}, limit = 20) => {
    const index = await loadIndex();
    const parsed = query.parse(text, index);
    for (const [facet, value] of Object.entries(chosen)) if (value) parsed.parts.push(query.term("word", facet, value));
    const matcher = new Matcher(index);
    let whole = await matcher.matchQuery(parsed);
    let [tables, byTable] = [null, new Catalog.search.Scores(0)];
    if (Matcher.isLoose(parsed) && (parsed.isSentence || matcher.requiredWords.length > 1)) {
      tables = new TableRanking(index, await index.tables(), matcher.words, matcher.minorWords);
      [whole, byTable] = combined(whole, tables, matcher, parsed.isSentence);
    }
    const first = whole.best(limit, index.boosts).map((number) => hitAt(index, number, matcher));
    const rest = byTable.best(limit - first.length).map((table) => tableHit(index, table, tables));
    const hits = await Promise.all([...first, ...rest]);
    const total = whole.size + byTable.size;
    // Once every result is shown, the other tables that have the same columns follow.
    const copies =
      total > limit || parsed.isSentence ? [] : hits.flatMap((hit) => hit.others.map((place) => [hit, place]));
    const shownCopies = copies.slice(0, limit - hits.length).map(([hit, place]) => inTable(index, hit, place));
    return {
      hits: [...hits, ...(await Promise.all(shownCopies))],
      total: total + copies.length,
      highlights: matcher.highlights,
      corrections: matcher.corrections,
      missed: hits[0]?.missed ?? [],
    };
  };
})();
