// What every page does: the theme, and opening search.
"use strict";
Catalog.page("*", (main, signal) => {
  document.querySelector("[data-theme-toggle]").addEventListener("click", () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    dispatchEvent(new Event("themechange"));
  });
});
