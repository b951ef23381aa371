.PHONY: build lint test

build: node_modules
	npm run build

lint: node_modules
	npm run lint

test: node_modules
	npm test

node_modules: package-lock.json
	npm ci --ignore-scripts
	touch node_modules
