// Keeping a view up to date while it is open and in sight.

import { notify } from "./notices.js";
import { redraw } from "./ui.js";

export class Polling {
  /** What `load` last gave. */
  value = null;
  #turn = 0;
  #timer;
  #isOpen = true;

  /** `secondsAfter(value)` is the time to wait before the next load. */
  constructor(load, secondsAfter) {
    Object.assign(this, { load, secondsAfter });
    document.addEventListener("visibilitychange", this.refresh);
  }

  refresh = async () => {
    clearTimeout(this.#timer);
    if (!this.#isOpen || (document.hidden && this.value)) return;
    const turn = ++this.#turn;
    const [value, problem] = await this.load().then(
      (loaded) => [loaded],
      (error) => [this.value, error],
    );
    if (turn !== this.#turn || !this.#isOpen) return;
    this.value = value;
    if (problem?.code === "cancelled") return location.replace("#/");
    notify("connection", problem?.message, "bad");
    this.#timer = setTimeout(this.refresh, this.secondsAfter(value) * 1000);
    redraw();
  };

  close() {
    this.#isOpen = false;
    document.removeEventListener("visibilitychange", this.refresh);
  }
}
