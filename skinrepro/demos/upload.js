// The browser's half of UploadButton, in uploads.py.

async function send(model, file) {
  const about = { name: file.name, size: file.size };
  if (file.size === 0 || file.size > model.get("limit_bytes")) {
    model.send({ ...about, start: 0 }); // the kernel says what is wrong
    return;
  }
  const content = await file.arrayBuffer();
  const piece = model.get("piece_bytes");
  for (let start = 0; start < file.size; start += piece) {
    model.send({ ...about, start }, undefined, [content.slice(start, start + piece)]);
  }
}

function render({ model, el }) {
  const chooser = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  chooser.accept = "image/*,.heic,.heif";
  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (file) await send(model, file);
    chooser.value = ""; // so that the same file can be chosen again
  };

  const button = Object.assign(document.createElement("button"), { textContent: model.get("label") });
  button.className = "jupyter-button";
  button.style.margin = "2px 14px 2px 0";
  button.onclick = () => chooser.click();
  el.append(button, chooser);
}

export default { render };
