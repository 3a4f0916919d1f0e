; The program to double-click. It opens the window, with no console, on the file that it is given.
!include common.nsh
Icon "${ICON}"
SilentInstall silent

Section
    ${GetParameters} $0
    ClearErrors
    Exec '"$EXEDIR\runtime\pythonw.exe" -I -m workbench $0'
    ${If} ${Errors}
        MessageBox MB_ICONSTOP "${NAME} cannot start without the rest of its folder. Extract the whole zip first."
    ${EndIf}
SectionEnd
