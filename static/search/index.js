// Reads the shards that catalog/dictionary/search/shards.py writes, each only when a query needs it.
"use strict";
Catalog.search.loadIndex = (() => {
  const { load } = Catalog;
  const { Scores } = Catalog.search;
  const NO_TERMS = { terms: [], positions: new Map(), stems: new Map() };
  const termShards = new Map();
  const groups = new Map();
  let index;
  let tables;

  function bytesOf(base64) {
    if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  }

  /** Zero, and then the running totals that `totals` in packing.py gives. */
  function startsOf(bytes) {
    const starts = new Int32Array(bytes.length + 1);
    return starts.subarray(0, addUp(bytes, starts));
  }

  // Apart from `startsOf`, since Chromium discards a compiled loop on reaching code after it that hasn't yet run.
  function addUp(bytes, starts) {
    let count = 1;
    for (let at = 0, total = 0, shift = 0; at < bytes.length; at++) {
      total += (bytes[at] & 127) << shift;
      shift = bytes[at] > 127 ? shift + 7 : 0;
      if (!shift) starts[count++] = total;
    }
    return count;
  }

  const totalsOf = (bytes) => startsOf(bytes).subarray(1);

  /** List `at` is the items from `starts[at]` up to `starts[at + 1]`. */
  function readLists({ lengths, width, items: packed }) {
    const starts = startsOf(bytesOf(lengths));
    const items = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width](bytesOf(packed).buffer);
    return { starts, items, at: (at) => items.subarray(starts[at], starts[at + 1]) };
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
      const [firsts, starts] = [stored.counts, stored.lengths].map(bytesOf).map(startsOf);
      const [weights, lists] = [stored.weights, stored.lists].map(bytesOf);
      const stems = new Map(Object.entries(stored.stems));
      groups.set(prefix, { terms, positions, stems, firsts, starts, weights, lists });
    }
    return groups.get(prefix) ?? NO_TERMS;
  }

  /** How columns and tables relate to each other. */
  function readTables(stored) {
    const [places, joins] = [stored.places, stored.joins].map(readLists);
    const nameStarts = totalsOf(bytesOf(stored.nameStarts));
    return {
      ...{ places, joins, tags: stored.tags, sizes: bytesOf(stored.sizes), widths: bytesOf(stored.widths) },
      areas: new Map(stored.areas.flatMap((area) => area.map((table) => [table, area]))),
      families: readLists(stored.families).items,
      /** Whether any table of a column has a score above `least`. A node's table is itself. */
      inSomeTable(number, scores, least) {
        if (number < index.nodes) return scores.get(number) > least;
        const end = places.starts[number - index.nodes + 1];
        for (let at = places.starts[number - index.nodes]; at < end; at++) {
          if (scores.get(places.items[at]) > least) return true;
        }
        return false;
      },
      columnName(number) {
        let [low, high] = [0, nameStarts.length];
        while (high - low > 1) {
          const middle = (low + high) >> 1;
          if (nameStarts[middle] <= number) low = middle;
          else high = middle;
        }
        return stored.names[low];
      },
    };
  }

  const readers = {
    loadTerms: (terms) => loadPrefixes(terms.map(prefixOf)),
    loadTermsFrom: (start) => loadPrefixes(prefixesFrom(start)),

    // These four read the shards that the two above have loaded.
    has: (term) => groupOf(prefixOf(term)).positions.has(term),
    /** The [weight, documents] pairs of one term, in the given weights or else in all. */
    postings(term, wanted) {
      const { positions, firsts, starts, weights, lists } = groupOf(prefixOf(term));
      const position = positions.get(term);
      const found = [];
      if (position === undefined) return found;
      for (let at = firsts[position]; at < firsts[position + 1]; at++) {
        if (wanted && !wanted.includes(weights[at])) continue;
        found.push([weights[at], totalsOf(lists.subarray(starts[at], starts[at + 1]))]);
      }
      return found;
    },
    stemsNear: (word) => groupOf(prefixOf(word)).stems,
    termsFrom: (start) =>
      prefixesFrom(start).flatMap((prefix) => groupOf(prefix).terms.filter((term) => term.startsWith(start))),

    loadFacet: (facet, value) => load(`search/filters/${facet}-${index.filters[facet].indexOf(value)}`),
    withFacet: async (facet, value) => totalsOf(bytesOf((await index.loadFacet(facet, value)).documents)),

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
      const [group, at] = number < index.nodes ? ["nodes", number] : ["columns", number - index.nodes];
      const { shapes, rows } = await load(`search/documents/${group}-${Math.floor(at / index.perShard[group])}`);
      const [summary, name, shape, column, places, ...tags] = rows[at % index.perShard[group]];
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
      holders: new Map(Object.entries(data.holders)),
      instruction: new RegExp(data.instruction, "gi"),
    };
    return index;
  };
})();
