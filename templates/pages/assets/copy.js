// @ts-check
// Shows the copy buttons. Everything else on a page works without this script.

const NOTICE_MILLISECONDS = 2000;

/**
 * Browsers offer the clipboard only to HTTPS and localhost. Elsewhere the text is left selected.
 * @param {Element} code
 * @returns {Promise<string>} what to tell the person
 */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    return "Copied";
  } catch {
    getSelection()?.selectAllChildren(code);
    return document.execCommand("copy") ? "Copied" : "Selected";
  }
}

for (const command of document.querySelectorAll(".command")) {
  const button = command.querySelector("button");
  const code = command.querySelector("code");
  if (button && code) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      button.textContent = await copy(code);
      setTimeout(() => (button.textContent = "Copy"), NOTICE_MILLISECONDS);
    });
  }
}
