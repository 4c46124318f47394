// "/" goes to the search box, and the arrows move between it and the results.

const box = document.querySelector("[name=q]");

function move(event, step) {
  const stops = [box, ...document.querySelectorAll(".results .title")];
  const from = event.target.closest(".results > li")?.querySelector(".title") ?? event.target;
  const index = from.matches("main") ? 0 : stops.indexOf(from);
  if (index < 0 || !stops[index + step]) return;
  event.preventDefault();
  stops[index + step].focus();
}

export function startKeyboard() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "ArrowDown") move(event, 1);
    if (event.key === "ArrowUp") move(event, -1);
    if (event.key === "/" && !event.target.matches("input[type=search], input[type=text]")) {
      event.preventDefault();
      box.focus();
      box.select();
    }
  });
}
