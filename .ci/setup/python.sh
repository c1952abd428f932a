# shellcheck shell=bash
# The wheel's builder, the frames that the Python package takes, and the models of docs/quantised.md.
apt_install curl procps
pip_install maturin pandas pyarrow onnxruntime 'tokenizers>=1'
export MINILM=$CI_CACHE/minilm
for file in onnx/model.onnx onnx/model_quantized.onnx tokenizer.json; do
    [[ -s $MINILM/${file#onnx/} ]] || curl --fail --silent --show-error --location --remove-on-error --create-dirs --output "$MINILM/${file#onnx/}" \
        "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/$file"
done
