// Dropped files, from their upload to the end of their job.

import { getBundle, hasEnded, submitBundle } from "./api.js";
import { announce, byId, fromTemplate, onPress, pause, setPill, setText } from "./dom.js";
import { linkWhenDone, statusOf } from "./status.js";

// Jobs end roughly in order, so following the oldest few keeps hundreds of files from flooding the service.
const FOLLOWED = 4;
const following = new Map();
let sending = Promise.resolve();
let unsent = 0;

function add(files) {
  for (const file of files) {
    const item = fromTemplate("upload-template");
    setText(item.querySelector(".name"), file.name);
    item.querySelector("progress").ariaLabel = file.name;
    show(item, 0, "Waiting");
    byId("upload-list").append(item);
    byId("uploads").hidden = false;
    // Once it is opened, the lists below tell its status.
    item.querySelector(".name").addEventListener("click", ({ target }) => target.href && remove([item]));

    const form = new FormData();
    form.set("file", file);
    for (const option of byId("drop").querySelectorAll("input:checked")) form.set(option.name, "drop");
    unsent += 1;
    sending = sending.then(() => send(item, form)).finally(() => (unsent -= 1));
  }
}

async function send(item, form) {
  try {
    const bundle = await submitBundle(form, (share) => show(item, share / 2, "Uploading"));
    following.set(bundle.id, item);
    showJob(item, bundle);
  } catch (problem) {
    if (problem.code !== "overloaded") return end(item, ["Refused", "bad"], problem.message);
    await pause(1);
    await send(item, form);
  }
}

function show(item, share, ...status) {
  item.querySelector("progress").value = share;
  setPill(item.querySelector(".pill"), ...status);
}

function showJob(item, bundle) {
  if (!hasEnded(bundle)) return show(item, 0.5 + bundle.progress.pages_done / bundle.pages / 2, ...statusOf(bundle));
  following.delete(bundle.id);
  linkWhenDone(item.querySelector(".name"), bundle);
  end(item, statusOf(bundle), bundle.error?.detail);
}

function end(item, status, error) {
  show(item, 1, ...status);
  item.classList.add("ended");
  setText(item.querySelector(".error"), error);
  announce(`${item.querySelector(".name").textContent}: ${status[0]}. ${error ?? ""}`);
}

function remove(items) {
  for (const item of items) item.remove();
  byId("uploads").hidden = !byId("upload-list").children.length;
}

async function follow(onEnd) {
  for (;;) {
    const before = following.size;
    for (const [id, item] of [...following].slice(0, FOLLOWED)) {
      try {
        showJob(item, await getBundle(id));
      } catch (problem) {
        // Any other failure is the connection's, and the job outlives it.
        if (problem.code === "not_found" && following.delete(id)) end(item, ["Deleted", ""]);
      }
    }
    if (following.size < before) onEnd();
    else await pause(0.5);
  }
}

export function startUploads(onEnd) {
  onPress(byId("choose"), () => byId("files").click());
  byId("files").addEventListener("change", ({ target }) => {
    add([...target.files]);
    target.value = "";
  });
  onPress(byId("clear-uploads"), () => {
    remove(byId("upload-list").querySelectorAll(".ended"));
    byId("choose").focus();
  });
  // The whole window takes a drop: a file that missed the box would otherwise replace the page.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      add([...event.dataTransfer.files]);
      if (byId("queue").hidden) location.hash = "#/";
    });
  }
  addEventListener("beforeunload", (event) => unsent && event.preventDefault());
  follow(onEnd);
}
