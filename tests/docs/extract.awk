# Writes a page's code blocks into `folder`. The rules are in docs/contributing.md.
function begin_block(language, name) {
    name = folder "/" ++blocks
    if (directive == "from") {
        out = name ".quote"
        print argument > out
    } else if (directive == "file") out = folder "/" argument
    else if (directive == "prints") out = program ".prints"
    else if (language == "c" || language == "cpp") {
        if (!(language in open)) open[language] = name "." language
        out = open[language]
        code = language
        if (directive == "in") print "void block_" blocks "(" argument ") {" > out
        print "#line " FNR + 1 " \"" FILENAME "\"" > out
    }
}

function end_block() {
    if (directive == "in") print "}" > out
    if (has_main) {
        program = out
        delete open[code]
    }
    out = code = directive = has_main = ""
}

/^ *```/ {
    inside = !inside
    if (inside) begin_block(substr($1, 4))
    else end_block()
    next
}

inside && out { print > out }
code && /^int main\(/ { has_main = 1 }

!inside && /^ *<!-- (in:|from:|file:|prints)/ {
    directive = $2
    sub(/:$/, "", directive)
    argument = $0
    gsub(/^ *<!-- [a-z]+:? *| *--> *$/, "", argument)
}
