// How pages start, and how they get data, links and state. Every page loads this first.
//
// A page lists its scripts in its template, names itself in <main data-page>, and one of the scripts calls
// Catalog.page(name, (main, signal) => ...). In the single file, router.js replaces `host` and starts each page
// again in the same window, so scripts must run once and bind window or document listeners with `signal`.
"use strict";
window.Catalog = (() => {
  const pages = new Map();
  const shards = new Map();
  const provided = new Map();
  const scripts = new Map();
  const once = (cache, key, make) => cache.get(key) ?? cache.set(key, make()).get(key);
  const root = document.currentScript.src.replace(/static\/loader\.js$/, "");

  // A folder of files, on a server or on disk.
  const host = {
    url: (path) => root + path,
    address: () => new URL(location.href),
    replaceAddress: (address) => history.replaceState(history.state, "", address),
    run: (path) =>
      keepTrying(async () => {
        const script = await attach("script", { src: root + path });
        script.remove();
      }),
    style: (path) => keepTrying(() => attach("link", { rel: "stylesheet", href: root + path })),
    preload: (path) =>
      document.head.append(
        element("link", { rel: "preload", as: "script", href: root + path, "data-on-demand": true }),
      ),
  };

  /** Adds a script or a stylesheet to the page, and resolves once it has loaded. */
  const attach = (tag, attributes) =>
    new Promise((resolve, reject) => {
      const made = element(tag, { ...attributes, "data-on-demand": true });
      made.onload = () => resolve(made);
      made.onerror = () => reject(made.remove());
      document.head.append(made);
    });

  let failures = 0;
  let notice;

  /** Goes inside an open dialog, since a modal one covers everything else. */
  function showFailure(text) {
    notice?.remove();
    const reload = element("button", { class: "button small", onclick: () => location.reload() }, "Reload");
    notice = element("p", { class: "load-failure", role: "alert" }, text, reload);
    (document.querySelector("dialog[open]") ?? document.body).append(notice);
  }

  /** Tries until it succeeds, with ever longer pauses, and says so meanwhile. The caller just waits. */
  async function keepTrying(attempt) {
    const succeeds = () =>
      attempt().then(
        () => true,
        () => false,
      );
    if (await succeeds()) return;
    failures++;
    let pause = 250;
    do {
      showFailure("Part of this page didn't load. Trying again; if the portal has changed since, reload.");
      pause = Math.min(pause * 2, 8000);
      await new Promise((resolve) => setTimeout(resolve, pause));
    } while (!(await succeeds()));
    if (--failures === 0) notice.remove();
  }

  /** Reads what `packed_shard` in catalog/portal/addresses.py wrote. */
  function unpack(base64) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  }

  /** The data of the shard data/<name>.js. */
  const load = (name) =>
    once(shards, name, async () => {
      await host.run(`data/${name}.js`);
      const data = provided.get(name);
      return data.$deflated ? unpack(data.$deflated) : data;
    });

  /** Runs scripts under static/, each once and in order. They download together, and each waits for the one before. */
  async function require(...names) {
    for (const name of names.slice(1)) if (!scripts.has(name)) host.preload(`static/${name}`);
    for (const name of names) await once(scripts, name, () => host.run(`static/${name}`));
  }

  /** Adds a stylesheet under static/ that a page needs only once something is opened. */
  const style = (name) => once(scripts, name, () => host.style(`static/${name}`));

  /** The page's own scripts and stylesheets must run in order, so only a reload can try them again. */
  function onResourceError({ target }) {
    if (!target.matches?.(":is(script, link[rel=stylesheet]):not([data-on-demand])")) return;
    const show = () => showFailure("Part of this page didn't load.");
    failures++;
    if (document.body) show();
    else addEventListener("DOMContentLoaded", show);
  }
  addEventListener("error", onResourceError, true);

  /** The same as `safe_name` in catalog/portal/addresses.py. */
  function safeName(name) {
    const hex = (text) =>
      Array.from(new TextEncoder().encode(text), (byte) => `~${byte.toString(16).padStart(2, "0")}`);
    const safe = name.replace(/[^A-Za-z0-9_.-]+/g, (text) => hex(text).join(""));
    if (safe.length <= 200) return safe;
    let [low, high] = [1, 0]; // Adler-32
    for (const character of safe) {
      low = (low + character.charCodeAt(0)) % 65521;
      high = (high + low) % 65521;
    }
    return `${safe.slice(0, 200)}~${(high * 65536 + low).toString(16)}`;
  }

  const isSet = ([, value]) => value !== null && value !== undefined && value !== "";

  /** A link to a path from the site's root, with that page's state. */
  function url(path, state = {}, anchor = "") {
    const query = String(new URLSearchParams(Object.entries(state).filter(isSet)));
    return host.url(path + (query && `?${query}`) + (anchor && `#${encodeURIComponent(anchor)}`));
  }

  const nodeUrl = (id, column, state) => url(`nodes/${safeName(id)}.html`, state, column ? `column-${column}` : "");

  /** The page's state, kept in its address as text. Setting a key to null or "" removes it. */
  const state = {
    get: () => Object.fromEntries(host.address().searchParams),
    set(changes) {
      const address = host.address();
      address.search = new URLSearchParams(Object.entries({ ...state.get(), ...changes }).filter(isSet));
      host.replaceAddress(address);
    },
    /** As `set`, in a new history entry, so that Back undoes it. `dialog` names a dialog that the entry stands for. */
    push(changes, dialog) {
      // Both entries get a state, by which the single file's router tells them from a link.
      history.replaceState({ ...history.state }, "");
      history.pushState({ dialog }, "");
      state.set(changes);
    },
    /** Calls `listener` when Back or Forward moves between this page's own entries. */
    follow(listener, signal) {
      const { pathname } = host.address();
      addEventListener("popstate", () => history.state && host.address().pathname === pathname && listener(), {
        signal,
      });
    },
  };

  /** An element. Children that are strings become text, never markup. */
  function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") made.addEventListener(name.slice(2), value);
      else if (value || value === 0 || value === "") made.setAttribute(name, value === true ? "" : value);
    }
    made.append(...children.flat(Infinity).filter((child) => child || child === 0));
    return made;
  }

  const number = (amount) => String(amount).replace(/\B(?=(\d{3})+$)/g, ","); // toLocaleString's first call is slow

  /** The same as `count` in catalog/wording.py. */
  function count(amount, noun) {
    const plural = `${noun}s`.replace(/siss$/, "ses").replace(/rys$/, "ries");
    return `${number(amount)} ${amount === 1 ? noun : plural}`;
  }

  function download(name, text, type) {
    const href = URL.createObjectURL(new Blob([text], { type }));
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  let running;
  /** Starts the page in the document, after whatever is registered for every page as "*". */
  function start() {
    running?.abort();
    running = new AbortController();
    const main = document.querySelector("main");
    for (const name of ["*", main.dataset.page]) pages.get(name)?.(main, running.signal);
    dispatchEvent(new Event("anchorchange"));
  }

  // Set the theme before the first paint. Where a sandbox refuses storage, the system's theme applies.
  document.documentElement.classList.add("scripted");
  try {
    if (localStorage["catalog-theme"]) document.documentElement.dataset.theme = localStorage["catalog-theme"];
  } catch {}
  if (root) addEventListener("DOMContentLoaded", start);

  return {
    ...{ host, start, load, require, style, safeName, url, nodeUrl, state, element, download, number, count },
    page: (name, initialise) => pages.set(name, initialise),
    provide: (name, data) => provided.set(name, data),
  };
})();
