debian iproute2 procps util-linux
from_npm codex @openai/codex@0.177.4
from_npm gemini @google/gemini-cli@0.72.0
