from_npm linters --ignore-scripts lint-staged@15.5.2 prettier@3.6.2
debian openssh-client
