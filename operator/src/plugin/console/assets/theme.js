// It runs before the page is drawn, so that a page never shows in the other theme first.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
