debian iproute2 util-linux
from_npm claude @anthropic-ai/claude-code@2.1.358
