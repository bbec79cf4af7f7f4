import { startComposing } from "./compose.js";
import { startRefreshing } from "./live.js";
import { keepToken, startSending } from "./send.js";

function switchTheme() {
  const settings = document.documentElement.dataset;
  const isDark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", settings.theme);
}

keepToken();
startSending();
startRefreshing();
startComposing();
document.getElementById("theme")?.addEventListener("click", switchTheme);
