debian postgresql chromium fonts-noto-color-emoji
