// Reads the shards that catalog/dictionary/search/shards.py writes, each only when a query needs it.
"use strict";
Catalog.search.loadIndex = (() => {
  const { load } = Catalog;
  const { Scores } = Catalog.search;
  const NO_TERMS = { terms: [], positions: new Map(), stems: new Map() };
  const termShards = new Map();
  const groups = new Map();
  const postings = new Map();
  let index;
  let tables;

  function bytesOf(base64) {
    if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  }

  /** The numbers that `pack` in packing.py wrote. */
  function unpack(bytes) {
    const numbers = new Int32Array(bytes.length);
    let count = 0;
    for (let at = 0, shift = 0; at < bytes.length; at++) {
      numbers[count] |= (bytes[at] & 127) << shift;
      if (bytes[at] > 127) shift += 7;
      else {
        shift = 0;
        count++;
      }
    }
    return numbers.subarray(0, count);
  }

  /** Running totals, in place. */
  function accumulate(numbers) {
    for (let at = 1; at < numbers.length; at++) numbers[at] += numbers[at - 1];
    return numbers;
  }

  const totalsOf = (base64) => accumulate(unpack(bytesOf(base64)));

  /** List `at` is the items from `starts[at]` up to `starts[at + 1]`. */
  function readLists({ lengths, width, items }) {
    const ends = totalsOf(lengths);
    const starts = new Int32Array(ends.length + 1);
    starts.set(ends, 1);
    const all = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width](bytesOf(items).buffer);
    return { starts, items: all, at: (at) => all.subarray(starts[at], starts[at + 1]) };
  }

  /** Names the group that holds a term. */
  const prefixOf = (term) =>
    term.charCodeAt(0) > 127 || term.charCodeAt(1) > 127 ? `u${term.codePointAt(0) % 64}-` : term.slice(0, 2);

  function prefixesFrom(start) {
    const mayHold = (prefix) => !start || prefix.startsWith(start) || prefix === `u${start.codePointAt(0) % 64}-`;
    return start.length > 1 ? [prefixOf(start)] : [...index.prefixes.keys()].filter(mayHold);
  }

  function loadPrefixes(prefixes) {
    const shards = new Set(prefixes.map((prefix) => index.prefixes.get(prefix)));
    shards.delete(undefined);
    return Promise.all(Array.from(shards, async (shard) => termShards.set(shard, await load(`search/terms/${shard}`))));
  }

  /** A group of a loaded shard, decoded when it is first read. */
  function groupOf(prefix) {
    const stored = groups.has(prefix) ? undefined : termShards.get(index.prefixes.get(prefix))?.[prefix];
    if (stored) {
      const [terms, positions] = [stored.terms.split(" "), new Map()];
      for (let at = 0; at < terms.length; at++) positions.set(terms[at], at);
      const stems = new Map(Object.entries(stored.stems));
      groups.set(prefix, { terms, positions, stems, ends: totalsOf(stored.lengths), bytes: bytesOf(stored.postings) });
    }
    return groups.get(prefix) ?? NO_TERMS;
  }

  function readPostings(term) {
    const { positions, ends, bytes } = groupOf(prefixOf(term));
    const position = positions.get(term);
    const numbers = unpack(bytes.subarray(ends[position - 1] ?? 0, ends[position]));
    const found = [];
    for (let at = 0; at < numbers.length; at += 2 + numbers[at + 1]) {
      found.push([numbers[at], accumulate(numbers.subarray(at + 2, at + 2 + numbers[at + 1]))]);
    }
    return found;
  }

  /** How columns and tables relate to each other. */
  function readTables(stored) {
    const [places, joins, nameStarts] = [
      readLists(stored.places),
      readLists(stored.joins),
      totalsOf(stored.nameStarts),
    ];
    const areaOf = new Map(stored.areas.flatMap((area) => area.map((table) => [table, area])));
    return {
      ...{ places, joins, tags: stored.tags, sizes: bytesOf(stored.sizes), widths: bytesOf(stored.widths) },
      /** Whether any table of a column passes the test. A node's table is itself. */
      someTable(number, passes) {
        if (number < index.nodes) return passes(number);
        const end = places.starts[number - index.nodes + 1];
        for (let at = places.starts[number - index.nodes]; at < end; at++) if (passes(places.items[at])) return true;
        return false;
      },
      columnName: (number) => stored.names[nameStarts.findLastIndex((start) => start <= number)],
      related(table) {
        const far = [...joins.at(table)].flatMap((each) =>
          joins.at(each).length <= index.mostRelated ? [...joins.at(each)] : [],
        );
        const related = new Set([...far, ...(areaOf.get(table) ?? [])]);
        for (const near of [table, ...joins.at(table)]) related.delete(near);
        return [...related];
      },
    };
  }

  const readers = {
    loadTerms: (terms) => loadPrefixes(terms.map(prefixOf)),
    loadTermsFrom: (start) => loadPrefixes(prefixesFrom(start)),

    // These four read the shards that the two above have loaded.
    has: (term) => groupOf(prefixOf(term)).positions.has(term),
    /** The [weight, documents] pairs of one term. */
    postings(term) {
      if (!postings.has(term) && index.has(term)) postings.set(term, readPostings(term));
      return postings.get(term) ?? [];
    },
    stemsNear: (word) => groupOf(prefixOf(word)).stems,
    termsFrom: (start) =>
      prefixesFrom(start).flatMap((prefix) => groupOf(prefix).terms.filter((term) => term.startsWith(start))),

    loadFacet: (facet, value) => load(`search/filters/${facet}-${index.filters[facet].indexOf(value)}`),
    withFacet: async (facet, value) => totalsOf((await index.loadFacet(facet, value)).documents),

    noScores: () => new Scores(index.boosts.length),

    tables() {
      tables ??= load("search/tables").then(readTables);
      return tables;
    },

    /** The name and other texts of each of these documents. */
    async texts(numbers) {
      const shardAt = (number) => Math.floor(number / index.textsPerShard);
      const loading = Array.from(new Set(numbers.map(shardAt)), async (at) => [at, await load(`search/texts/${at}`)]);
      const shards = new Map(await Promise.all(loading));
      return numbers.map((number) => shards.get(shardAt(number))[number % index.textsPerShard]);
    },

    async document(number) {
      const { shapes, rows } = await load(`search/documents/${Math.floor(number / index.perShard)}`);
      const [summary, name, shape, column, places, ...tags] = rows[number % index.perShard];
      const [idStart, endsInName, kind, layer, stage, label] = shapes[shape];
      return { summary, name, id: idStart + (endsInName ? name : ""), kind, layer, stage, label, column, places, tags };
    },
  };

  return async () => {
    const data = await load("search/index");
    index ??= {
      ...data,
      ...readers,
      vocabulary: data.vocabulary.split(" "),
      boosts: bytesOf(data.boosts),
      prefixes: new Map(Object.entries(data.prefixes)),
      stopWords: new Set(data.stopWords),
      openers: new Set(data.openers),
      fillers: new Set(data.fillers),
      synonyms: new Map(Object.entries(data.synonyms)),
    };
    return index;
  };
})();
