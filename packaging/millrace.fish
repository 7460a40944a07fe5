# Completion for fish. The program says what there is to offer; see cli/complete.c.

function __millrace_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l option ''
    if set -l parts (string match -r -- '^(--[^=]*)=(.*)' "$word")
        set -a words $parts[2]
        set option $parts[2]=
        set word $parts[3]
    end

    set -l answer ($words[1] --complete $words[2..] "$word" 2>/dev/null)
    switch "$answer[1]"
        case files
            string join \n -- $option(__fish_complete_path "$word")
        case folders
            string join \n -- $option(__fish_complete_directories "$word")
        case words
            string join \n -- $option$answer[2..]
    end
end

complete --command millrace --no-files --arguments '(__millrace_complete)'
